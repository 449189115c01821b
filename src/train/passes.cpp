#include "domsweep/train/passes.hpp"

namespace domsweep::train {

std::vector<Pass> split_into_passes(std::span<const Tokens> sequences) {
  std::size_t total = 0;
  for (const Tokens sequence : sequences) total += sequence.size();
  const std::size_t wanted = (total + tokens_per_pass - 1) / tokens_per_pass;

  std::vector<Pass> passes;
  std::size_t before = 0;
  for (std::size_t i = 0; i < sequences.size(); ++i) {
    if (before * wanted >= passes.size() * total) passes.push_back({.first = i, .count = 0});
    ++passes.back().count;
    before += sequences[i].size();
  }
  return passes;
}

}  // namespace domsweep::train
