#include "jobs/search/fast_search.hpp"

#include <algorithm>
#include <array>

namespace domsweep::jobs {
namespace {

/// The share of the allowance spent by the end of each round.
constexpr std::array<double, fast_rounds> shares_spent{0.5, 0.65, 0.78, 0.91, 1};

}  // namespace

std::size_t fast_allowance(const config::Search& search, std::size_t sources) {
  if (search.trials > 0) return search.trials;
  const double mixtures = count_mixtures(sources, search.budget / search.increment);
  const auto count = static_cast<double>(sources);
  return static_cast<std::size_t>(std::clamp(mixtures / 10, 3 * count, 10 * count));
}

std::vector<Mixture> fast_round(const config::Study& study, std::size_t round,
                                const SearchSoFar& so_far) {
  const config::Search& search = study.search;
  const auto price = [&](const Mixture& mixture) { return std::max(1.0, so_far.cost(mixture)); };
  double left =
      shares_spent.at(round) * static_cast<double>(fast_allowance(search, so_far.sources));
  for (const Mixture& mixture : so_far.trained) left -= price(mixture);
  const auto most = static_cast<std::size_t>(std::max(1.0, left));

  std::vector<Mixture> wanted;
  if (round == 0) {
    wanted = opening_mixtures(so_far.sources, search.budget / search.increment, search.increment,
                              most, study.seeds.front());
  } else if (!so_far.measurements.empty()) {
    const MixtureModel model(so_far.measurements);
    const std::set<Mixture> tried(so_far.trained.begin(), so_far.trained.end());
    wanted = round < first_heat ? model.favourites(most, search.increment, tried) : model.leaders();
  }
  auto end = wanted.begin();
  while (end != wanted.end() && (left -= price(*end)) >= 0) ++end;
  if (round == 0 && end == wanted.begin()) ++end;
  return {wanted.begin(), end};
}

}  // namespace domsweep::jobs
