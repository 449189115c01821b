#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "domsweep/sweep/graph.hpp"
#include "jobs/inputs/materials.hpp"

/// The tasks that fine-tune the task model.
namespace domsweep::jobs {

inline constexpr double flops_per_forward_flop_in_training = 3;

/// The source rows that a trial adds to the target's training set. Their labels are looked up only
/// after they are chosen.
struct Acquisition {
  std::string title;
  Digest settings;  ///< With the ranking, all that decides the rows and their labels.
  std::optional<sweep::TaskId> ranking;
  double forward_flops = 0;
  std::function<std::vector<Pick>(sweep::Inputs)> pick = [](sweep::Inputs) {
    return std::vector<Pick>();
  };
};

/// Of all that decides a fine-tune, but for its rows and its seed.
Digest training_digest(const Materials& materials, const config::Setting& setting);

/// Trains with the first setting, and keeps the weights for later tasks; or else why it "diverged".
sweep::TaskId add_model(sweep::TaskGraph& graph, const Materials& materials, const RowSet& rows,
                        std::size_t seed);

/// The same with any setting, for weights that are a result themselves.
sweep::TaskId add_final_model(sweep::TaskGraph& graph, const Materials& materials,
                              const RowSet& rows, const config::Setting& setting, std::size_t seed);

/// Trains a fresh model on what one from `add_model` makes of a source's rows, and stores its
/// "predictions" on the target's dev set.
sweep::TaskId add_child(sweep::TaskGraph& graph, const Materials& materials, sweep::TaskId teacher,
                        const Target& target, const RowSet& rows, std::size_t seed);

/// A trial for each setting of the hyperparameter search. If nothing is acquired, `trained` may be
/// the `add_model` of the training set, which spares the first trial its training.
///
/// A trial stores "dev_predictions", "test_predictions" and "loss"; or else why it has none, as
/// "diverged" or, from its ranking, "undefined".
std::vector<sweep::TaskId> add_trials(sweep::TaskGraph& graph, const Materials& materials,
                                      const Target& target, std::size_t seed,
                                      const Acquisition& acquisition,
                                      std::optional<sweep::TaskId> trained = {});

/// Trains as the first trial would, and stores only its score, as "dev"; NaN if it diverged. `dev`
/// is the target's, encoded once for thousands of these.
sweep::TaskId add_dev_score(sweep::TaskGraph& graph, const Materials& materials,
                            const Target& target, std::size_t seed, const Acquisition& acquisition,
                            const std::shared_ptr<const Encoded>& dev);

}  // namespace domsweep::jobs
