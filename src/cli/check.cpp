#include <fmt/ranges.h>

#include <set>

#include "commands.hpp"
#include "domsweep/core/wording.hpp"
#include "domsweep/data/folding.hpp"
#include "jobs/job.hpp"
#include "jobs/load.hpp"
#include "jobs/planning/accounting.hpp"
#include "jobs/planning/imported_rankings.hpp"
#include "jobs/planning/method_needs.hpp"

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

std::string describe_tags(const data::Row& row) {
  constexpr std::size_t most_words = 12;
  const std::vector<std::string_view> words = data::words_in(row.text);
  const std::vector<std::string_view> tags = data::words_in(row.label);
  std::string tagged;
  for (std::size_t i = 0; i < std::min(tags.size(), most_words); ++i)
    tagged += fmt::format(" {}/{}", quote(words[i]), tags[i]);
  return tagged + (words.size() > most_words ? " ..." : "");
}

/// Describes the domain's earliest row in use.
std::string describe_a_row(const data::Domain& domain) {
  const data::Row& row = *std::ranges::min_element(
      domain.rows, {}, [](const data::Row& each) { return std::tie(each.file, each.line); });
  std::string line = fmt::format("{}: {}:{} is", domain.name, domain.files[row.file], row.line);
  if (!row.tags.empty()) return line + describe_tags(row);
  line += row.pixels.empty() ? " the text " + quote(row.text)
                             : fmt::format(" an image of {} by {}", domain.image_size.width,
                                           domain.image_size.height);
  if (!row.second_text.empty()) line += " paired with " + quote(row.second_text);
  if (row.passage) line += " on the passage " + quote(*row.passage);
  if (!row.answers.empty()) line += " with the answer " + quote(row.answer.of(*row.passage));
  if (!row.label.empty()) line += " with the label " + quote(row.label);
  return line;
}

void check_variant(const config::Study& study, std::span<const jobs::Job* const> alike) {
  data::Corpus corpus = data::load_corpus(study);
  fmt::print("{}\n", describe_domains(corpus));
  fmt::print("{}\n\n", fmt::join(jobs::account_for_files(corpus), "\n"));
  for (const data::Domain& domain : corpus.domains) {
    if (!domain.rows.empty()) fmt::print("{}\n", describe_a_row(domain));
  }
  fmt::print("\n");

  std::vector<jobs::Target> targets;
  std::set<std::string> seen;
  bool needs_embeddings = false;
  for (const jobs::Job* job : alike) {
    if (!job->scope(study).written) continue;
    jobs::require_within_limit(*job, study);
    needs_embeddings |= jobs::needs_sentence_model(study, job->scope(study).methods);
    for (jobs::Target& target : jobs::prepare_targets(*job, study, corpus)) {
      if (seen.insert(target.name).second) targets.push_back(std::move(target));
    }
  }
  const jobs::Materials materials(study, std::move(corpus), std::move(targets),
                                  jobs::open_models(study, needs_embeddings, jobs::Weights::skip));
  fmt::print("{}\n", fmt::join(jobs::account_for_counts(materials), "\n"));
  if (std::ranges::count(alike, &jobs::grid_job()) > 0) {
    for (const std::string& line : jobs::describe_unranked_rows(materials))
      fmt::print("{}\n", line);
  }
  for (const data::Domain& domain : materials.corpus.domains) {
    if (!study.task.of_questions() || domain.rows.empty() || domain.rows.front().answers.empty())
      continue;
    fmt::print("{}: the gold spans reach {:.2f} {}\n", domain.name,
               jobs::gold_score(materials, domain), study.metric);
  }
}

/// For jobs that read the config alike.
void check_for(const Options& options, std::span<const jobs::Job* const> alike) {
  for (const config::Study& study : options.load(*alike.front())) {
    if (study.variant.is_listed()) fmt::print("\nWith {}:\n", study.variant.title());
    check_variant(study, alike);
  }
}

}  // namespace

ExitCode check(const Options& options) {
  if (options.config.empty() || !options.shorthand.target.empty()) {
    // With no source there is nothing to select, and the files may still be right for training.
    const jobs::Job* job =
        options.shorthand.sources.empty() ? &jobs::train_job() : &jobs::select_job();
    check_for(options, {&job, 1});
    return ExitCode::done;
  }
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
