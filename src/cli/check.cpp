#include <fmt/ranges.h>

#include <set>

#include "commands.hpp"
#include "domsweep/core/wording.hpp"
#include "jobs/inputs/accounting.hpp"
#include "jobs/inputs/method_needs.hpp"
#include "jobs/job.hpp"
#include "jobs/load.hpp"

namespace domsweep::cli {
namespace {

std::string describe_domains(const data::Corpus& corpus) {
  std::vector<std::vector<std::string>> rows{{"domain", "labels", "rows", "left out", "duplicates",
                                              "conflicting", "median words", "most words",
                                              "can be a target"}};
  for (const data::Domain& domain : corpus.domains) {
    const data::Tally& tally = domain.tally;
    std::vector<std::string> spread;
    for (const std::string& label : corpus.labels) {
      if (tally.labels.contains(label))
        spread.push_back(fmt::format("{}:{}", label, tally.labels.at(label).rows));
    }
    rows.push_back({domain.name, fmt::to_string(fmt::join(spread, " ")),
                    with_commas(tally.usable()), with_commas(tally.read - tally.usable()),
                    with_commas(tally.repeats), with_commas(tally.conflicting),
                    with_commas(tally.median_words), with_commas(tally.most_words),
                    domain.as_target ? "yes" : "no"});
  }
  return format_table(rows, 2);
}

/// For jobs that read the config alike.
void check_for(const Options& options, std::span<const jobs::Job* const> alike) {
  const config::Study study = options.load(*alike.front());
  data::Corpus corpus = data::load_corpus(study);
  fmt::print("{}\n", describe_domains(corpus));

  std::vector<jobs::Target> targets;
  std::set<std::string> seen;
  bool needs_embeddings = false;
  for (const jobs::Job* job : alike) {
    if (!job->scope(study).written) continue;
    jobs::require_within_limit(*job, study);
    needs_embeddings |= jobs::needs_sentence_model(job->scope(study).methods);
    for (jobs::Target& target : jobs::prepare_targets(*job, study, corpus)) {
      if (seen.insert(target.name).second) targets.push_back(std::move(target));
    }
  }
  const jobs::Materials materials(study, std::move(corpus), std::move(targets),
                                  jobs::open_models(study, needs_embeddings, jobs::Weights::skip));
  fmt::print("{}\n", fmt::join(jobs::account_for_rows(materials), "\n"));
  for (const data::Domain& domain : materials.corpus.domains) {
    if (study.task != config::qa_task || domain.rows.front().answers.empty()) continue;
    fmt::print("{}: the gold spans reach {:.2f} {}\n", domain.name,
               jobs::gold_score(materials, domain), study.metric);
  }
}

}  // namespace

ExitCode check(const Options& options) {
  std::map<config::Use, std::vector<const jobs::Job*>> by_use;
  for (const jobs::Job* job : jobs::jobs_in(options.load())) by_use[job->use].push_back(job);
  for (const auto& [use, alike] : by_use) {
    if (by_use.size() > 1)
      fmt::print("{}For {}:\n", use == config::Use::study ? "" : "\n", alike.front()->name);
    check_for(options, alike);
  }
  return ExitCode::done;
}

}  // namespace domsweep::cli
