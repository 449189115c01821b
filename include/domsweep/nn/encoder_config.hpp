#pragma once

#include <cstdint>
#include <filesystem>

#include "domsweep/core/hash.hpp"

namespace domsweep::nn {

enum class Architecture : unsigned char { bert, roberta, distilbert };

struct EncoderConfig {
  Architecture architecture = Architecture::bert;
  std::int64_t vocabulary = 0;
  std::int64_t positions = 512;
  std::int64_t first_position = 0;  ///< The rows before it go unused.
  std::int64_t token_types = 2;     ///< May be 0.
  std::int64_t layers = 0;
  std::int64_t width = 0;
  std::int64_t heads = 0;
  std::int64_t inner_width = 0;
  float norm_epsilon = 1e-12F;
  float hidden_dropout = 0.1F;
  float attention_dropout = 0.1F;  ///< Of the probabilities.
  float attended_dropout = 0.1F;   ///< Of the attention's output.
  float head_dropout = 0.1F;
  float span_dropout = 0;

  /// From a Hugging Face config.json. Any other architecture is refused by name.
  static EncoderConfig read(const std::filesystem::path& file);

  /// Wherever the architecture has dropout.
  void set_dropout(float rate) {
    const bool distilled = architecture == Architecture::distilbert;
    hidden_dropout = attention_dropout = head_dropout = rate;
    attended_dropout = distilled ? 0 : rate;
    span_dropout = distilled ? rate : 0;
  }

  std::int64_t longest_sequence() const { return positions - first_position; }

  /// The layers' matrix products in one forward pass.
  double flops_per_token() const;

  Digest digest() const;
};

}  // namespace domsweep::nn
