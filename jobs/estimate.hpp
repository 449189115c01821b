#pragma once

#include "domsweep/sweep/simulation.hpp"
#include "jobs/planning/materials.hpp"

namespace domsweep::jobs {

/// Times a few real training steps on the materials' device.
sweep::Pace calibrate(const Materials& materials);

struct Estimate {
  std::size_t ranks = 0;
  sweep::Simulated simulated;
};

/// A row for each of `rank_counts` or, if there are none, for doublings until more would not help.
/// The ranks of a trial are taken to share it without loss.
std::vector<Estimate> estimate(const sweep::TaskGraph& graph,
                               const std::function<bool(sweep::TaskId)>& is_stored,
                               sweep::Pace rank_pace, std::size_t ranks_per_trial,
                               std::span<const std::size_t> rank_counts);

/// Advice, if one trial per rank would finish about as soon even if sharing a trial were free. It
/// is not free: gradients must be summed, and every rank takes the whole Adam step.
std::optional<std::string> advise_against_sharing(
    const sweep::TaskGraph& graph, const std::function<bool(sweep::TaskId)>& is_stored,
    std::size_t ranks, std::size_t ranks_per_trial);

inline constexpr double useful_busy_share = 0.8;

/// The largest rank count that reaches `useful_busy_share`, or else the smallest.
std::size_t useful_ranks(std::span<const Estimate> estimates);

}  // namespace domsweep::jobs
