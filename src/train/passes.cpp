#include "domsweep/train/passes.hpp"

#include "domsweep/core/error.hpp"
#include "domsweep/nn/batch.hpp"

namespace domsweep::train {
namespace {

std::size_t count_tokens(std::span<const Tokens> sequences) {
  return nn::BatchShape::of(sequences).tokens;
}

}  // namespace

std::vector<Slice> cut_by_tokens(std::span<const Tokens> sequences, std::size_t parts) {
  const std::size_t total = count_tokens(sequences);
  std::vector<Slice> slices(parts);
  std::size_t before = 0;
  for (std::size_t i = 0; i < sequences.size(); before += sequences[i++].size()) {
    const std::size_t middle = before + (sequences[i].size() / 2);
    Slice& slice = slices[middle * parts / total];
    if (slice.count++ == 0) slice.first = i;
  }
  return slices;
}

std::vector<Slice> PassPlanner::plan(std::span<const Tokens> sequences) const {
  auto passes = cut_by_tokens(sequences, (count_tokens(sequences) + limit_ - 1) / limit_);
  std::erase_if(passes, [](const Slice& pass) { return pass.count == 0; });
  return passes;
}

void PassPlanner::shrink_below(std::span<const Tokens> pass) {
  if (pass.size() == 1) {
    throw Error(
        "out of memory on one text of {} tokens; lower model.max_length, or put fewer ranks on "
        "each GPU",
        pass[0].size());
  }
  limit_ = (std::min(limit_, count_tokens(pass)) + 1) / 2;
}

}  // namespace domsweep::train
