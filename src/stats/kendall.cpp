#include "domsweep/stats/kendall.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

namespace domsweep::stats {
namespace {

std::int64_t pairs_among(std::int64_t count) { return count * (count - 1) / 2; }

/// A set of small numbers: a Fenwick tree over words of bits, which stays in the fastest cache.
class RankedSet {
 public:
  explicit RankedSet(std::size_t bound) : words_((bound / 64) + 1), sums_(words_.size() + 1) {}

  /// Returns how many members are below it.
  std::uint32_t insert(std::uint32_t number) {
    const std::uint32_t word = number / 64;
    const std::uint64_t bit = std::uint64_t{1} << (number % 64);
    std::uint32_t below = std::popcount(words_[word] & (bit - 1));
    words_[word] |= bit;
    for (std::uint32_t node = word; node > 0; node &= node - 1) below += sums_[node];
    for (std::uint32_t node = word + 1; node < sums_.size(); node += node & -node) ++sums_[node];
    return below;
  }

 private:
  std::vector<std::uint64_t> words_;
  std::vector<std::uint32_t> sums_;
};

}  // namespace

Ordering::Ordering(std::vector<std::uint32_t> levels)
    : levels_(std::move(levels)), starts_(levels_.size() + 1), sorted_(levels_.size()) {
  for (const std::uint32_t level : levels_) tied_pairs_ += starts_.at(level + 1)++;
  std::inclusive_scan(starts_.begin(), starts_.end(), starts_.begin());
  std::vector<std::uint32_t> next = starts_;
  for (std::uint32_t item = 0; item < levels_.size(); ++item) sorted_[next[levels_[item]]++] = item;
}

/// Knight's method, with counting sorts. Items go in this order with ties in the other's, and are
/// numbered in the other's with ties in this one. Each inversion is then a discordant pair.
double Ordering::tau(const Ordering& other) const {
  const auto count = static_cast<std::uint32_t>(levels_.size());
  if (count < 2) return 0;
  std::vector<std::uint32_t> other_levels(count);
  std::vector<std::uint32_t> next = starts_;
  for (const std::uint32_t item : other.sorted_)
    other_levels[next[levels_[item]]++] = other.levels_[item];

  std::int64_t tied_in_both = 0;
  for (std::uint32_t level = 0; starts_[level] < count; ++level) {
    for (std::uint32_t i = starts_[level] + 1, run = 0; i < starts_[level + 1]; ++i)
      tied_in_both += run = other_levels[i] == other_levels[i - 1] ? run + 1 : 0;
  }

  std::int64_t discordant = 0;
  RankedSet seen(count);
  next = other.starts_;
  for (std::uint32_t i = 0; i < count; ++i) discordant += i - seen.insert(next[other_levels[i]]++);

  const std::int64_t untied = pairs_among(count) - tied_pairs_ - other.tied_pairs_ + tied_in_both;
  return static_cast<double>(untied - (2 * discordant)) / static_cast<double>(pairs_among(count));
}

}  // namespace domsweep::stats
