#include "jobs/learn/task_model.hpp"

#include <algorithm>

namespace domsweep::jobs {

TaskModel::TaskModel(const TextModel& files, const config::Study& study, const data::Corpus& corpus)
    : files_(files),
      kind_(problem_kind(study)),
      problem_(kind_.make(study, corpus, files)),
      network_(files.small ? files.small->make() : problem_->make_encoder_model(files.config)),
      key_(digest_of(files.digest(), problem_->digest())) {
  if (files.checkpoint) files.checkpoint->require(network_->layout());
}

std::size_t TaskModel::metric_number(const std::string& metric) const {
  return std::ranges::find(kind_.metrics, metric) - kind_.metrics.begin();
}

}  // namespace domsweep::jobs
