#include "jobs/job.hpp"

#include "domsweep/core/error.hpp"
#include "domsweep/core/wording.hpp"

namespace domsweep::jobs {

std::vector<const Job*> all_jobs() {
  return {&select_job(), &train_job(), &grid_job(), &search_job(), &order_job()};
}

const Job& job_named(std::string_view name) {
  for (const Job* job : all_jobs()) {
    if (job->name == name) return *job;
  }
  throw Error("no job is named {}", name);
}

void require_within_limit(const Job& job, const config::Study& study) {
  const Work work = job.scope(study).work;
  if (work.fine_tunes <= job.most_fine_tunes) return;
  throw InputError(
      "the {} has {:.12g} {}s a seed, which makes {:.12g} fine-tunes, and the limit is {}; {}",
      job.name, work.units, job.unit, work.fine_tunes, with_commas(job.most_fine_tunes),
      job.how_to_shrink);
}

std::vector<Target> prepare_targets(const Job& job, const config::Study& study,
                                    const data::Corpus& corpus) {
  std::vector<Target> targets;
  for (const std::size_t domain : job.scope(study).targets) {
    targets.push_back(Target::of(corpus, study, domain));
    job.require_pool(study, corpus, targets.back());
  }
  return targets;
}

}  // namespace domsweep::jobs
