#include "jobs/load.hpp"

#include <algorithm>

#include "domsweep/acquire/method.hpp"
#include "domsweep/data/language.hpp"
#include "domsweep/data/readers.hpp"
#include "jobs/outputs/kept_labels.hpp"
#include "jobs/outputs/run_notes.hpp"
#include "jobs/outputs/variants.hpp"
#include "jobs/planning/shares.hpp"
#include "jobs/problems/problem.hpp"
#include "jobs/python_methods.hpp"

namespace domsweep::jobs {
namespace {

std::vector<std::string> names_for(const std::vector<acquire::Method>& methods,
                                   const config::TaskKind& task) {
  std::vector<std::string> names;
  for (const acquire::Method& method : methods) {
    const bool is_meant =
        method.only_for.empty() || std::ranges::count(method.only_for, task.name) > 0;
    if (is_meant && (!task.of_images() || !method.needs.words())) names.push_back(method.name);
  }
  return names;
}

config::Catalog::Task describe(const ProblemKind& kind) {
  config::Catalog::Task task{.kind = kind.task,
                             .methods = names_for(acquire::methods(), kind.task),
                             .grid_methods = names_for(acquire::paper_methods(), kind.task),
                             .select_method = kind.select_method,
                             .order_methods = kind.order_methods,
                             .metrics = kind.metrics};
  if (!kind.task.of_images()) task.builtins = {config::builtin_tiny};
  for (const acquire::Method& method : acquire::methods()) {
    if (method.needs.child_scores || (acquire::was_added(method) && method.family != python_family))
      task.methods_that_need_dev.push_back(method.name);
  }
  for (const nn::SmallKind& model : nn::small_kinds()) {
    if (model.task != kind.task.name) continue;
    task.builtins.emplace_back(model.name);
    if (task.order_model.empty()) task.order_model = model.name;
  }
  return task;
}

std::vector<std::int64_t> ids_seen(const store::Record& results, const std::string& group,
                                   const std::string& target) {
  const auto examples = [&](std::string_view name) -> const store::Integers& {
    const std::string key =
        fmt::format("{}examples/{}/{}", group, store::escape_name(target), name);
    return store::field<store::Integers>(results, key.c_str());
  };
  std::vector<std::int64_t> ids;
  for (const char* split : {"train", "dev"}) {
    for (const std::int64_t row : examples(split)) ids.push_back(examples("id").at(row));
  }
  std::ranges::sort(ids);
  return ids;
}

constexpr const char* multilingual_setting = "select.multilingual=true";

/// An output folder keeps its first choice of encoder, or its rounds could not be compared.
bool wants_multilingual(const config::Study& study, const Output& output) {
  for (const char* job : {"select", "train"}) {
    if (const auto earlier = config_at_start(output, job))
      return earlier->find("\nmultilingual = true\n") != std::string::npos;
  }
  return data::is_mostly_not_english(study);
}

/// Each target's pick, if a search has finished in this folder.
std::map<std::string, config::Searched> read_search(const config::Variant& variant,
                                                    const Output& output) {
  std::map<std::string, config::Searched> all;
  const store::Record results = output.gather();
  const std::optional<std::string> group = group_of(variant, results, "search");
  if (!group) return all;
  const Table picks = Table::from(results, *group + "picks");
  for (const Table::Row& row : picks.rows()) {
    const auto& target = std::get<std::string>(picks.cell(row, "target"));
    all[target].ids_seen = ids_seen(results, *group, target);
    for (const auto& source :
         store::field<std::vector<std::string>>(results, (*group + "domains").c_str())) {
      all[target].shares[source] =
          static_cast<double>(std::get<std::int64_t>(picks.cell(row, "n_" + source)));
    }
  }
  return all;
}

config::Catalog make_catalog() {
  config::Catalog catalog{.formats = data::format_names()};
  for (const ProblemKind& kind : problem_kinds()) catalog.tasks[kind.task.name] = describe(kind);
  return catalog;
}

}  // namespace

config::Study load_study(const config::Document& source, std::span<const std::string> overrides) {
  add_python_methods(source, overrides);
  return config::load_variants(source, overrides, make_catalog()).front();
}

Variants load_variants(const Job& job, const config::Document& source,
                       std::span<const std::string> overrides, const Output& output) {
  add_python_methods(source, overrides);
  Variants variants = config::load_variants(source, overrides, make_catalog(), job.use);
  if (const config::Study& study = variants.front(); study.takes_returned_labels &&
                                                     !study.select.multilingual &&
                                                     wants_multilingual(study, output)) {
    std::vector<std::string> more(overrides.begin(), overrides.end());
    more.emplace_back(multilingual_setting);
    variants = config::load_variants(source, more, make_catalog(), job.use);
  }
  for (config::Study& study : variants) {
    config::Train& train = study.train;
    train.predicts_in_fp32 = job.predicts_in_fp32;
    if (job.predicts_in_fp32 && !study.select.is_auto &&
        train.precision == config::Precision::automatic)
      train.precision = config::Precision::fp32_on_cpu;
    // Random rows may be for a test set, and `train` selects none.
    if (const config::Methods methods = job.scope(study).methods;
        methods.empty() || methods.front().name == acquire::random_method)
      study.select.shortlist = 0;
    if (study.takes_returned_labels) add_labels_kept_in(output, study);
    if (needs_search(job.scope(study).methods)) study.searched = read_search(study.variant, output);
  }
  return variants;
}

std::vector<const Job*> jobs_in(const config::Study& study) {
  std::vector<const Job*> jobs = all_jobs();
  std::erase_if(jobs, [&](const Job* job) { return !job->scope(study).written; });
  return jobs.empty() ? std::vector{&grid_job(), &search_job()} : jobs;
}

}  // namespace domsweep::jobs
