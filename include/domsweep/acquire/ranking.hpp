#pragma once

#include "domsweep/acquire/method.hpp"

namespace domsweep::acquire {

/// The whole pool, best first.
struct Ranking {
  std::vector<std::int64_t> rows;
  std::vector<float> scores;
  std::vector<std::int64_t> places;  ///< From 0. Tied rows share the lowest place.
};

/// Ties break by a seeded shuffle, never by the pool's order.
Ranking sort_pool(Scores scores, First first, std::uint64_t seed);
Ranking rank(const Method& method, const Evidence& evidence);

/// By mean place, counted from 1. Rows that tie in a ranking share the middle of their places.
Ranking fuse(std::span<const Ranking> rankings, std::uint64_t seed);

/// The sources take turns as they do in `outer`, and each gives its rows in the order of `inner`.
Ranking allocate(const Ranking& outer, const Ranking& inner,
                 std::span<const std::size_t> source_sizes);

}  // namespace domsweep::acquire
