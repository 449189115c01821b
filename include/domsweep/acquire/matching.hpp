#pragma once

#include <functional>

#include "domsweep/acquire/ranking.hpp"

/// Distribution matching, which wraps any method.
namespace domsweep::acquire {

struct Bins {
  std::vector<double> shares;        ///< The wanted distribution, unnormalized.
  std::vector<std::size_t> counts;   ///< Of the labelled rows.
  std::vector<std::size_t> offered;  ///< The bin of each row of the pool, as far as it is known.

  /// The bin that a row turns out to be in, once it is picked. If empty, the one it was offered in.
  std::function<std::size_t(std::size_t row)> reveal;
};

/// Each pick is the best row of the bin that is furthest below its share, and has any left.
Ranking match_shares(const Ranking& inner, Bins bins);

/// Bins of consecutive lengths, each as wide as it can be while holding under `most_share` of the
/// rows.
class LengthBins {
 public:
  LengthBins(std::span<const std::size_t> lengths, double most_share);

  std::size_t size() const { return shortest_.size(); }
  std::size_t of(std::size_t length) const;

  /// "4", "5-6" or "12+".
  std::string name(std::size_t bin) const;

 private:
  std::vector<std::size_t> shortest_;
};

}  // namespace domsweep::acquire
