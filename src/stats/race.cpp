#include "domsweep/stats/race.hpp"

#include <cmath>
#include <numbers>
#include <ranges>

namespace domsweep::stats {
namespace {

/// A dropped method must be behind on test too, or no winner can be named. So dropping takes more
/// than the verdict does: an interval that is wide enough for this many comparisons.
constexpr double strictness = 30;

/// Fewer would say too little about the noise.
constexpr std::size_t fewest_runners = 4;

constexpr double least_chance_of_a_winner = 0.05;

double normal_below(double z) { return std::erfc(-z / std::numbers::sqrt2) / 2; }

/// The probability that some method will significantly lead all others, with `times_seeds` times as
/// many seeds.
double chance_of_a_winner(const Comparison& runners, double times_seeds) {
  const auto [variance, freedom] = runners.forecast(1, times_seeds);
  const double needed = t_quantile(freedom, (1 - confidence) / 2) * std::sqrt(2 * variance);
  const double drift = std::sqrt(runners.forecast(1, 1).variance - variance);
  if (!(drift > 0)) return 0;
  std::vector<double> means;
  for (const std::string& method : runners.methods())
    means.push_back(runners.lead(method, runners.methods().front(), 1).mean);

  // Integrates over where each method's own mean ends, in standard deviations.
  constexpr double step = 0.25;
  double chance = 0;
  for (const double& own : means) {
    for (int point = -16; point <= 16; ++point) {
      const double z = step * point;
      double weight = normal_below(z + (step / 2)) - normal_below(z - (step / 2));
      for (const double& other : means)
        weight *= &other == &own ? 1 : normal_below(z + ((own - other - needed) / drift));
      chance += weight;
    }
  }
  return chance;
}

}  // namespace

std::size_t seeds_in_first_round(std::size_t targets, std::size_t most_seeds) {
  return std::min<std::size_t>(most_seeds, targets >= 3 ? 1 : 2);
}

RaceRound next_round(const Comparison& runners, std::size_t seeds_run, std::size_t most_seeds,
                     const std::string& baseline) {
  const std::vector<std::string>& methods = runners.methods();
  if (seeds_run >= most_seeds) return {};
  RaceRound round{std::min(most_seeds, seeds_run + std::max<std::size_t>(1, seeds_run / 3))};
  std::vector<std::string> behind;
  for (const std::string& method : methods) {
    const bool is_behind = runners.lead(methods.front(), method, strictness).is_above_zero();
    (is_behind ? behind : round.methods).push_back(method);
  }
  if (runners.count_distinct(&Cell::seed) > 1) {
    if (round.methods.size() == 1) return {};
    const double times_seeds = static_cast<double>(most_seeds) / static_cast<double>(seeds_run);
    if (!runners.winner() && chance_of_a_winner(runners, times_seeds) < least_chance_of_a_winner)
      return {};
  }
  if (std::erase(behind, baseline) > 0) round.methods.push_back(baseline);
  for (const std::string& method : behind) {
    if (round.methods.size() < fewest_runners) round.methods.push_back(method);
  }
  return round;
}

}  // namespace domsweep::stats
