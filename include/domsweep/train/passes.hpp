#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "domsweep/core/tokens.hpp"

namespace domsweep::train {

/// Consecutive sequences that go through the model together.
struct Pass {
  std::size_t first;
  std::size_t count;
};

/// Memory follows this and not the batch size. Matrix products are at full speed well below it.
inline constexpr std::size_t tokens_per_pass = 2048;

/// Cuts sequences into the fewest passes of about equal size and about `tokens_per_pass` at most.
std::vector<Pass> split_into_passes(std::span<const Tokens> sequences);

}  // namespace domsweep::train
