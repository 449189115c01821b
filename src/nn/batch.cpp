#include "domsweep/nn/batch.hpp"

#include <ATen/ceil_div.h>
#include <ATen/ops/zeros.h>

#include <algorithm>
#include <bit>
#include <numeric>
#include <utility>

#include "domsweep/core/random.hpp"

namespace domsweep::nn {
namespace {

using at::round_up;

std::int64_t packed_size(const BatchShape& shape, bool with_noise) {
  return (4 * shape.tokens) + (2 * (shape.sequences + 1)) +
         (with_noise ? shape.tokens + shape.sequences : 0);
}

std::int32_t* values_of(const at::Tensor& part) { return part.data_ptr<std::int32_t>(); }

void draw_noise_keys(std::int32_t* keys, std::int64_t count, std::uint64_t seed) {
  std::generate_n(keys, count, [noise = Random("dropout", seed)]() mutable {
    return static_cast<std::int32_t>(noise.next());
  });
}

}  // namespace

BatchShape BatchShape::of(std::span<const Tokens> sequences) {
  BatchShape shape{.sequences = std::ssize(sequences)};
  for (const Tokens sequence : sequences) {
    shape.tokens += std::ssize(sequence);
    shape.longest = std::max(shape.longest, std::ssize(sequence));
  }
  return shape;
}

BatchShape BatchShape::bucket() const {
  constexpr std::int64_t length_unit = 128;
  constexpr std::int64_t sequence_unit = 8;
  constexpr std::int64_t steps_per_doubling = 8;
  const auto magnitude = static_cast<std::int64_t>(std::bit_floor<std::uint64_t>(tokens));
  const std::int64_t token_unit = std::max(length_unit, magnitude / steps_per_doubling);

  BatchShape rounded{.longest = round_up(longest, length_unit)};
  // Each filler needs a token, and may be no longer than the longest.
  rounded.sequences = round_up(sequences + (token_unit / rounded.longest) + 2, sequence_unit);
  rounded.tokens = round_up(tokens + rounded.sequences - sequences, token_unit);
  return rounded;
}

Batch::Batch(const at::Tensor& packed, const BatchShape& shape) {
  std::int64_t used = 0;
  const auto take = [&](std::int64_t count) {
    return packed.narrow(0, std::exchange(used, used + count), count);
  };
  tokens = take(shape.tokens);
  positions = take(shape.tokens);
  token_types = take(shape.tokens);
  all_tokens.spans = {take(shape.sequences + 1), take(shape.tokens), shape.longest};
  const at::Tensor counting = take(shape.sequences + 1);
  first_tokens.spans = {counting, counting.narrow(0, 0, shape.sequences), 1};
  starts = all_tokens.spans.offsets.narrow(0, 0, shape.sequences);
  if (used == packed.size(0)) return;
  all_tokens.noise_keys = take(shape.tokens);
  first_tokens.noise_keys = take(shape.sequences);
}

at::Tensor Batch::pack(std::span<const Tokens> sequences, const BatchShape& shape,
                       std::span<const std::uint64_t> noise_seeds) {
  at::Tensor packed = at::zeros({packed_size(shape, !noise_seeds.empty())}, at::kInt);
  const Batch batch(packed, shape);
  std::int32_t* offsets = values_of(batch.all_tokens.spans.offsets);

  for (std::int32_t i = 0; i < shape.sequences; ++i) {
    const bool filler = i >= std::ssize(sequences);
    const std::int32_t start = offsets[i];
    const auto length = static_cast<std::int32_t>(
        filler ? (shape.tokens - start) / (shape.sequences - i) : std::ssize(sequences[i]));
    offsets[i + 1] = start + length;
    values_of(batch.first_tokens.spans.offsets)[i + 1] = i + 1;
    std::fill_n(values_of(batch.all_tokens.spans.owners) + start, length, i);
    if (filler) continue;

    std::ranges::copy(sequences[i], values_of(batch.tokens) + start);
    std::iota(values_of(batch.positions) + start, values_of(batch.positions) + start + length, 0);
    std::int32_t* types = values_of(batch.token_types) + start;
    std::fill(types + std::min(sequences[i].second_text, sequences[i].size()), types + length, 1);
    if (noise_seeds.empty()) continue;

    std::int32_t* keys = values_of(batch.all_tokens.noise_keys) + start;
    draw_noise_keys(keys, length, noise_seeds[i]);
    values_of(batch.first_tokens.noise_keys)[i] = keys[0];
  }
  return packed;
}

Batch Batch::with_common_noise(std::uint64_t seed) const {
  const at::Tensor keys = at::zeros({all_tokens.spans.longest}, at::kInt);
  draw_noise_keys(values_of(keys), keys.size(0), seed);
  Batch noisy = *this;
  noisy.all_tokens.noise_keys = keys.to(tokens.device()).index_select(0, positions);
  noisy.first_tokens.noise_keys = noisy.all_tokens.noise_keys.index_select(0, starts);
  return noisy;
}

}  // namespace domsweep::nn
