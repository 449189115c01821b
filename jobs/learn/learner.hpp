#pragma once

#include "jobs/learn/auto_recipe.hpp"

namespace domsweep::jobs {

/// All that decides a fine-tune, but for its rows.
struct Learner {
  struct Regularization {
    double warmup = 0;
    double weight_decay = 0;
  };

  struct Training {
    const TaskModel* model = nullptr;
    double learning_rate = 0;
    std::size_t epochs = 0;
    std::size_t examples_per_step = 0;
    std::size_t seed = 0;
    std::string arithmetic;
    std::size_t ranks_per_trial = 1;
    std::optional<Regularization> regularization;
  };

  struct EarlyStopping {
    ValidationSet rows;
    std::size_t patience = 0;
    std::string metric;
  };

  const TaskModel& model() const { return *training.model; }
  Predictor start(const train::Compute& compute) const;

  /// Both go on from wherever the predictor was stopped, unless training stops early.
  void fit(Predictor& predictor, const RowList& rows) const;
  void fit(Predictor& predictor, const train::Examples& examples) const;

  Training training;
  std::optional<EarlyStopping> stopping;
  std::optional<AutoRecipe> recipe;  ///< Empty for the plain one.
};

}  // namespace domsweep::jobs
