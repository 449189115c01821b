#include "domsweep/acquire/matching.hpp"

#include <algorithm>
#include <map>
#include <numeric>
#include <optional>

namespace domsweep::acquire {

Ranking match_shares(const Ranking& inner, Bins bins) {
  std::vector<std::vector<std::size_t>> worst_first(bins.shares.size());
  for (std::size_t i = inner.rows.size(); i-- > 0;)
    worst_first[bins.offered[inner.rows[i]]].push_back(i);

  const double whole = std::reduce(bins.shares.begin(), bins.shares.end());
  auto labelled = static_cast<double>(std::reduce(bins.counts.begin(), bins.counts.end()));
  const auto surplus = [&](std::size_t bin) {
    return (static_cast<double>(bins.counts[bin]) * whole) - (bins.shares[bin] * labelled);
  };

  Ranking ranking;
  for (; ranking.rows.size() < inner.rows.size(); ++labelled) {
    std::optional<std::size_t> neediest;
    for (std::size_t bin = 0; bin < worst_first.size(); ++bin) {
      if (!worst_first[bin].empty() && (!neediest || surplus(bin) < surplus(*neediest)))
        neediest = bin;
    }
    const std::size_t place = worst_first[*neediest].back();
    worst_first[*neediest].pop_back();
    ranking.places.push_back(std::ssize(ranking.rows));
    ranking.rows.push_back(inner.rows[place]);
    ranking.scores.push_back(inner.scores[place]);
    ++bins.counts[bins.reveal ? bins.reveal(inner.rows[place]) : *neediest];
  }
  return ranking;
}

LengthBins::LengthBins(std::span<const std::size_t> lengths, double most_share) {
  std::map<std::size_t, double> counts;
  for (const std::size_t length : lengths) ++counts[length];

  double in_bin = 0;
  for (const auto& [length, count] : counts) {
    if (shortest_.empty() || in_bin + count >= most_share * static_cast<double>(lengths.size())) {
      shortest_.push_back(length);
      in_bin = 0;
    }
    in_bin += count;
  }
}

std::size_t LengthBins::of(std::size_t length) const {
  return std::upper_bound(shortest_.begin() + 1, shortest_.end(), length) - (shortest_.begin() + 1);
}

std::string LengthBins::name(std::size_t bin) const {
  if (bin + 1 == size()) return fmt::format("{}+", shortest_[bin]);
  const std::size_t longest = shortest_[bin + 1] - 1;
  return longest == shortest_[bin] ? fmt::to_string(longest)
                                   : fmt::format("{}-{}", shortest_[bin], longest);
}

}  // namespace domsweep::acquire
