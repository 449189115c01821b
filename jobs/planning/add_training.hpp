#pragma once

#include "jobs/operations/trials.hpp"
#include "jobs/planning/materials.hpp"
#include "jobs/planning/mixtures.hpp"

/// Adds fine-tunes to a graph, with their titles and costs.
namespace domsweep::jobs {

inline constexpr double flops_per_forward_flop_in_training = 3;

/// A fine-tune with the first hyperparameter setting, for later operations to use.
Planned<FineTune> add_model(sweep::TaskGraph& graph, const Materials& materials, const RowSet& rows,
                            std::size_t seed);

/// A fine-tune whose weights are the job's output. It may self-train on the target's pool.
Planned<FineTune> add_final_model(sweep::TaskGraph& graph, const Materials& materials,
                                  const RowSet& rows, const config::Setting& setting);

Planned<Predict> add_predictions(sweep::TaskGraph& graph, const Materials& materials,
                                 const Planned<FineTune>& model, const RowSet& rows,
                                 std::optional<Int8> int8 = {});

Planned<TrainChild> add_child(sweep::TaskGraph& graph, const Materials& materials,
                              const Planned<FineTune>& teacher, const Target& target,
                              const RowSet& rows);

struct TrialRequest {
  std::string title;
  std::size_t seed = 0;
  Acquisition acquisition;
  double forward_flops = 0;  ///< Of the acquired rows.

  /// The `add_model` of the same rows, which spares the first setting its training.
  std::optional<Planned<FineTune>> trained;
};

/// A trial on random rows of each source, in the mixture's numbers.
TrialRequest request_mixture(const Materials& materials, const Target& target,
                             const Mixture& mixture, const std::string& title, std::size_t seed);

/// `setting` indexes the study's hyperparameter settings.
sweep::TaskId add_trial(sweep::TaskGraph& graph, const Materials& materials, const Target& target,
                        const TrialRequest& request, std::size_t setting = 0);

sweep::TaskId add_dev_score(sweep::TaskGraph& graph, const Materials& materials,
                            const Target& target, const TrialRequest& request,
                            const ValidationSet& dev);

}  // namespace domsweep::jobs
