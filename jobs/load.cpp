#include "jobs/load.hpp"

#include <algorithm>

#include "domsweep/acquire/method.hpp"
#include "domsweep/data/readers.hpp"
#include "jobs/inputs/shares.hpp"
#include "jobs/outputs/selection_files.hpp"
#include "problems/problem.hpp"

namespace domsweep::jobs {
namespace {

std::vector<std::string> names_for(const std::vector<acquire::Method>& methods,
                                   const std::string& task) {
  std::vector<std::string> names;
  for (const acquire::Method& method : methods) {
    const bool is_meant = method.only_for.empty() || std::ranges::count(method.only_for, task) > 0;
    if (is_meant && (task != config::image_task || !method.needs.words()))
      names.push_back(method.name);
  }
  return names;
}

config::Catalog::Task describe(const ProblemKind& kind) {
  config::Catalog::Task task{.methods = names_for(acquire::methods(), kind.task),
                             .grid_methods = names_for(acquire::paper_methods(), kind.task),
                             .select_method = kind.select_method,
                             .order_methods = kind.order_methods,
                             .metrics = kind.metrics};
  if (kind.task != config::image_task) task.builtins = {config::builtin_tiny};
  for (const nn::SmallKind& model : nn::small_kinds()) {
    if (model.task != kind.task) continue;
    task.builtins.emplace_back(model.name);
    if (task.order_model.empty()) task.order_model = model.name;
  }
  return task;
}

}  // namespace

config::Study load_study(const config::Document& source, std::span<const std::string> overrides,
                         config::Use use) {
  config::Catalog catalog{.formats = data::format_names()};
  for (const ProblemKind& kind : problem_kinds()) catalog.tasks[kind.task] = describe(kind);
  return config::load_study(source, overrides, catalog, use);
}

config::Study load_study(const Job& job, const config::Document& source,
                         std::span<const std::string> overrides, const Output& output) {
  config::Study study = load_study(source, overrides, job.use);
  if (job.needs_fp32) study.train.precision = config::Precision::fp32;
  if (job.use == config::Use::selection) add_labels_kept_in(output, study);
  if (needs_search(job.scope(study).methods)) study.searched = read_search(output);
  return study;
}

std::vector<const Job*> jobs_in(const config::Study& study) {
  std::vector<const Job*> jobs = all_jobs();
  std::erase_if(jobs, [&](const Job* job) { return !job->scope(study).written; });
  return jobs.empty() ? std::vector{&grid_job(), &search_job()} : jobs;
}

}  // namespace domsweep::jobs
