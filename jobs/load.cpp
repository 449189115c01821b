#include "load.hpp"

#include <algorithm>

#include "domsweep/acquire/method.hpp"
#include "domsweep/data/readers.hpp"
#include "problems/problem.hpp"
#include "selection_files.hpp"
#include "shares.hpp"

namespace domsweep::jobs {
namespace {

std::vector<std::string> names_for(const std::vector<acquire::Method>& methods,
                                   const std::string& task) {
  std::vector<std::string> names;
  for (const acquire::Method& method : methods) {
    if (method.only_for.empty() || method.only_for == task) names.push_back(method.name);
  }
  return names;
}

}  // namespace

config::Study load_study(const config::Document& source, std::span<const std::string> overrides,
                         config::Use use) {
  config::Catalog catalog{.formats = data::format_names()};
  for (const ProblemKind& kind : problem_kinds()) {
    catalog.tasks[kind.task] = {.methods = names_for(acquire::methods(), kind.task),
                                .grid_methods = names_for(acquire::paper_methods(), kind.task),
                                .select_method = kind.select_method,
                                .metrics = kind.metrics};
  }
  return config::load_study(source, overrides, catalog, use);
}

config::Study load_study(const Job& job, const config::Document& source,
                         std::span<const std::string> overrides, const Output& output) {
  config::Study study = load_study(source, overrides, job.use);
  study.train.allow_bf16 &= job.allows_bf16;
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
