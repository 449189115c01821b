#include "jobs/search/mixture_model.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <queue>

#include "domsweep/core/random.hpp"

namespace domsweep::jobs {
namespace {

// How large each kind of effect is expected to be, in units of one trial's noise.
constexpr double of_share = 1.2;
constexpr double of_root_share = 0.6;  ///< A source's returns diminish.
constexpr double of_breadth = 1.0;     ///< Diminishing returns common to all sources.
constexpr double of_mixture = 0.3;     ///< What the shares do not explain.

std::map<Mixture, std::size_t> number_mixtures(std::span<const Measurement> measurements) {
  std::map<Mixture, std::size_t> numbers;
  for (const Measurement& each : measurements) numbers.emplace(each.mixture, numbers.size());
  return numbers;
}

/// The mixtures that move one increment between two sources.
std::vector<Mixture> neighbours(const Mixture& mixture, std::size_t increment) {
  std::vector<Mixture> all;
  for (std::size_t from = 0; from < mixture.size(); ++from) {
    for (std::size_t to = 0; to < mixture.size() && mixture[from] > 0; ++to) {
      Mixture& moved = all.emplace_back(mixture);
      moved[from] -= increment;
      moved[to] += increment;
    }
  }
  return all;
}

}  // namespace

MixtureModel::MixtureModel(std::span<const Measurement> measurements)
    : numbers_(number_mixtures(measurements)), ridge_(fit(measurements)) {}

stats::Ridge MixtureModel::fit(std::span<const Measurement> measurements) const {
  std::vector<std::vector<double>> rows;
  std::vector<double> scores;
  for (const auto& [mixture, dev] : measurements) {
    rows.push_back(features(mixture));
    scores.push_back(dev);
  }
  return {rows, scores};
}

std::vector<double> MixtureModel::features(const Mixture& mixture) const {
  const auto total = static_cast<double>(std::reduce(mixture.begin(), mixture.end()));
  std::vector<double> values(numbers_.size());
  if (numbers_.contains(mixture)) values[numbers_.at(mixture)] = of_mixture;
  double breadth = -1;
  for (const std::size_t rows : mixture) {
    const double share = static_cast<double>(rows) / total;
    values.insert(values.end(), {of_share * share, of_root_share * std::sqrt(share)});
    breadth += std::sqrt(share);
  }
  values.push_back(of_breadth * breadth);
  return values;
}

std::vector<Mixture> MixtureModel::leaders() const {
  std::vector<Mixture> all;
  all.reserve(numbers_.size());
  for (const auto& [mixture, number] : numbers_) all.push_back(mixture);
  std::ranges::stable_sort(all, std::greater(), [&](const Mixture& each) { return promise(each); });
  return all;
}

std::vector<Mixture> MixtureModel::favourites(std::size_t count, std::size_t increment,
                                              const std::set<Mixture>& tried) const {
  constexpr std::size_t steps_to_climb = 200;
  std::priority_queue<std::pair<double, Mixture>> frontier;
  std::set<Mixture> seen;
  const auto reach = [&](const Mixture& mixture) {
    if (seen.insert(mixture).second) frontier.emplace(promise(mixture), mixture);
  };
  std::ranges::for_each(tried, reach);

  std::vector<Mixture> found;
  while (!frontier.empty() && found.size() < count + steps_to_climb) {
    const Mixture best = frontier.top().second;
    frontier.pop();
    if (!tried.contains(best)) found.push_back(best);
    std::ranges::for_each(neighbours(best, increment), reach);
  }
  std::ranges::stable_sort(found, std::greater(),
                           [&](const Mixture& each) { return promise(each); });
  found.resize(std::min(found.size(), count));
  return found;
}

std::vector<Mixture> opening_mixtures(std::size_t sources, std::size_t steps, std::size_t increment,
                                      std::size_t count, std::uint64_t seed) {
  Random random("opening", seed);
  std::vector<Mixture> all;
  for (const std::size_t source : random.permutation(sources))
    all.emplace_back(sources)[source] = steps * increment;

  // Sources are dealt from a shuffled deck, so that all are tried about as often.
  constexpr std::size_t most_sources = 4;
  const std::size_t parts = std::min({most_sources, sources, steps});
  std::vector<std::size_t> deck;
  for (std::size_t attempt = 0; attempt < 4 * count; ++attempt) {
    Mixture mixture(sources);
    for (const std::size_t share : split_evenly(parts, steps)) {
      if (deck.empty()) deck = random.permutation(sources);
      mixture[deck.back()] += share * increment;
      deck.pop_back();
    }
    if (std::ranges::count(all, mixture) == 0) all.push_back(std::move(mixture));
  }
  all.resize(std::min(all.size(), count));
  return all;
}

}  // namespace domsweep::jobs
