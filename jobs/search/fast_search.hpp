#pragma once

#include <functional>

#include "domsweep/config/study.hpp"
#include "jobs/search/mixture_model.hpp"

/// What the fast search tries: an opening, two rounds of its model's favourites, and two heats of
/// its leaders on other seeds.
namespace domsweep::jobs {

inline constexpr std::size_t first_heat = 3;
inline constexpr std::size_t fast_rounds = 5;

/// How many mixtures it may train for a target, heats included.
std::size_t fast_allowance(const config::Search& search, std::size_t sources);

struct SearchSoFar {
  std::size_t sources = 0;
  std::vector<Mixture> trained;  ///< With repeats.
  std::vector<Measurement> measurements;
  /// Over the mean of all mixtures. One of long texts uses up more of the allowance.
  std::function<double(const Mixture&)> cost;
};

std::vector<Mixture> fast_round(const config::Study& study, std::size_t round,
                                const SearchSoFar& so_far);

}  // namespace domsweep::jobs
