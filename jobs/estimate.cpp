#include "jobs/estimate.hpp"

#include <ranges>

#include "domsweep/core/random.hpp"
#include "domsweep/core/stopwatch.hpp"
#include "domsweep/train/trainer.hpp"
#include "jobs/planning/add_training.hpp"

namespace domsweep::jobs {
namespace {

constexpr double calibration_seconds = 1.5;

/// From the first target's training set and its sources alike.
RowList sample_rows(const Materials& materials) {
  const Target& target = materials.targets.front();
  RowList rows = target.train.list();
  for (const RowSet& source : target.sources)
    std::ranges::copy(source.list() | std::views::take(target.train.size()),
                      std::back_inserter(rows));
  return rows;
}

}  // namespace

sweep::Pace calibrate(const Materials& materials) {
  const TextModel& model = materials.models.task;
  const config::Train& settings = materials.study.train;
  const RowList rows = sample_rows(materials);
  const auto encoded = materials.problem->encode(inputs_of(rows));
  const train::Examples examples{encoded->sequences, encoded->gold_targets(rows)};

  const Stopwatch setting_up;
  train::TrainingState state{materials.task_model.initial_weights(0, materials.compute.device)};
  train::Trainer trainer(*materials.task_model.network(), state, examples, 0, materials.compute);
  sweep::Pace pace{.seconds_per_task = setting_up.seconds()};

  Random random("calibration");
  std::vector<std::size_t> batch(settings.batch_size);
  // The first round warms up caches and, on a GPU, records its graphs.
  for (const double seconds : {calibration_seconds / 2, calibration_seconds}) {
    const Stopwatch training;
    double tokens = 0;
    at::Tensor loss;
    while (training.seconds() < seconds) {
      for (std::size_t& example : batch) {
        example = random.below(examples.sequences.size());
        tokens += static_cast<double>(examples.sequences[example].size());
      }
      loss = trainer.step(batch, 0);
    }
    loss.item();
    pace.flops_per_second =
        flops_per_forward_flop_in_training * model.flops_per_token() * tokens / training.seconds();
  }
  return pace;
}

std::vector<Estimate> estimate(const sweep::TaskGraph& graph,
                               const std::function<bool(sweep::TaskId)>& is_stored,
                               sweep::Pace rank_pace, std::size_t ranks_per_trial,
                               std::span<const std::size_t> rank_counts) {
  rank_pace.flops_per_second *= static_cast<double>(ranks_per_trial);
  std::vector<Estimate> estimates;
  const auto add = [&](std::size_t workers) {
    estimates.push_back(
        {workers * ranks_per_trial, sweep::simulate(graph, is_stored, workers, rank_pace)});
    return estimates.back().simulated.busy_share;
  };
  for (const std::size_t ranks : rank_counts)
    add(std::max<std::size_t>(1, ranks / ranks_per_trial));
  for (std::size_t workers = 1; rank_counts.empty() && add(workers) >= useful_busy_share;)
    workers *= 2;
  return estimates;
}

std::optional<std::string> advise_against_sharing(
    const sweep::TaskGraph& graph, const std::function<bool(sweep::TaskId)>& is_stored,
    std::size_t ranks, std::size_t ranks_per_trial) {
  if (ranks_per_trial == 1) return std::nullopt;
  constexpr double least_cost_of_sharing = 1.1;
  const auto seconds = [&](std::size_t sharing) {
    return estimate(graph, is_stored, {.flops_per_second = 1e12}, sharing, {&ranks, 1})
        .front()
        .simulated.seconds;
  };
  if (seconds(1) >= least_cost_of_sharing * seconds(ranks_per_trial)) return std::nullopt;
  return fmt::format(
      "{} ranks, train.ranks_per_trial = {} is likely slower than 1: there is enough work to give "
      "each rank a trial of its own",
      ranks, ranks_per_trial);
}

std::size_t useful_ranks(std::span<const Estimate> estimates) {
  std::size_t useful = std::ranges::min(estimates, {}, &Estimate::ranks).ranks;
  for (const Estimate& each : estimates) {
    if (each.simulated.busy_share >= useful_busy_share) useful = std::max(useful, each.ranks);
  }
  return useful;
}

}  // namespace domsweep::jobs
