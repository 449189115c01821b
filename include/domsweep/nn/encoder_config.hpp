#pragma once

#include <cstdint>
#include <filesystem>

#include "domsweep/core/hash.hpp"

namespace domsweep::nn {

struct EncoderConfig {
  std::int64_t vocabulary = 0;
  std::int64_t positions = 512;
  std::int64_t token_types = 2;
  std::int64_t layers = 0;
  std::int64_t width = 0;
  std::int64_t heads = 0;
  std::int64_t inner_width = 0;
  float norm_epsilon = 1e-12F;
  float hidden_dropout = 0.1F;
  float attention_dropout = 0.1F;
  float head_dropout = 0.1F;

  /// From a Hugging Face config.json. Any architecture but BERT is refused by name.
  static EncoderConfig read(const std::filesystem::path& file);

  void set_dropout(float rate) { hidden_dropout = attention_dropout = head_dropout = rate; }

  /// The layers' matrix products in one forward pass.
  double flops_per_token() const;

  Digest digest() const;
};

}  // namespace domsweep::nn
