#pragma once

#include <functional>

#include "domsweep/config/study.hpp"
#include "jobs/search/mixture_model.hpp"

/// The fast search's rounds: an opening design, two rounds of the surrogate model's untried
/// favourites, and two heats, which retrain the best mixtures on other seeds.
namespace domsweep::jobs {

inline constexpr std::size_t first_heat = 3;
inline constexpr std::size_t fast_rounds = 5;

/// How many mixtures it may train for a target, heats included.
std::size_t fast_allowance(const config::Search& search, std::size_t sources);

struct SearchSoFar {
  std::size_t sources = 0;
  std::vector<Mixture> trained;  ///< With repeats.
  std::vector<Measurement> measurements;
  /// Relative to the mean mixture. One of long texts uses up more of the allowance.
  std::function<double(const Mixture&)> cost;
};

std::vector<Mixture> fast_round(const config::Study& study, std::size_t round,
                                const SearchSoFar& so_far);

}  // namespace domsweep::jobs
