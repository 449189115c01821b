#pragma once

#include "domsweep/config/study.hpp"

namespace domsweep::config {

/// Those that depend on the task, the recipe and the use.
struct Defaults {
  std::string model;
  std::string embedding;
  std::optional<std::size_t> embedding_length;  ///< Its max_length. Empty: the model's own.
  std::size_t max_length = 0;
  std::size_t epochs = 0;
  std::size_t batch_size = 0;
  double warmup = 0;
  std::size_t least_steps = 0;
  std::size_t pool_rows = 0;  ///< Of all sources together.
};

/// The study must have its task, recipe and order.
Defaults defaults_for(const Study& study, const Catalog::Task& task, Use use);

double usual_learning_rate(const std::string& model, const Study& study, Use use);

}  // namespace domsweep::config
