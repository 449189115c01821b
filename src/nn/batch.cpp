#include "domsweep/nn/batch.hpp"

#include <ATen/ops/arange.h>
#include <ATen/ops/tensor.h>

#include <vector>

#include "domsweep/core/random.hpp"

namespace domsweep::nn {

Batch::Batch(std::span<const Tokens> sequences, std::span<const std::uint64_t> noise_seeds) {
  std::vector<std::int64_t> ids;
  std::vector<std::int64_t> places;
  std::vector<std::int64_t> offsets{0};
  for (const Tokens sequence : sequences) {
    ids.insert(ids.end(), sequence.begin(), sequence.end());
    for (std::int64_t place = 0; place < std::ssize(sequence); ++place) places.push_back(place);
    offsets.push_back(std::ssize(ids));
  }
  tokens = at::tensor(ids, at::kLong);
  positions = at::tensor(places, at::kLong);
  all_tokens.offsets = at::tensor(offsets, at::kLong);
  first_tokens.offsets = at::arange(std::ssize(offsets), at::kLong);
  starts = all_tokens.offsets.narrow(0, 0, std::ssize(sequences));
  if (noise_seeds.empty()) return;

  std::vector<std::int32_t> keys;
  for (std::size_t i = 0; i < sequences.size(); ++i) {
    Random noise("dropout", noise_seeds[i]);
    for (std::size_t place = 0; place < sequences[i].size(); ++place) {
      keys.push_back(static_cast<std::int32_t>(noise.next()));
    }
  }
  all_tokens.noise_keys = at::tensor(keys, at::kInt);
  first_tokens.noise_keys = all_tokens.noise_keys.index_select(0, starts);
}

}  // namespace domsweep::nn
