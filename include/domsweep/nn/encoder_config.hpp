#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>

#include "domsweep/core/hash.hpp"
#include "domsweep/nn/architecture.hpp"

namespace domsweep::nn {

/// Of rotary positions. Most layers attend only within a window.
struct Rotary {
  std::int64_t global_every = 3;  ///< In layers, from the first.
  std::int64_t window = 64;       ///< In tokens, to each side.
  double global_base = 160'000;
  double local_base = 10'000;
};

/// Of HeadStyle::modernbert.
struct HeadSettings {
  bool pools_mean = false;
  bool has_bias = false;
  bool has_gelu = true;
  bool was_saved_for_spans = false;  ///< Its last layer has the same name for every task.
};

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
  std::optional<std::int64_t> padding_word;  ///< Whose vector transformers never trains.
  Rotary rotary;
  HeadSettings head;

  /// From a Hugging Face config.json. Any other architecture is refused by name.
  static EncoderConfig read(const std::filesystem::path& file);

  const Traits& traits() const { return traits_of(architecture); }

  /// Wherever the architecture has dropout.
  void set_dropout(float rate) {
    const bool distilled = traits().head == HeadStyle::distilbert;
    hidden_dropout = attention_dropout = head_dropout = rate;
    attended_dropout = distilled ? 0 : rate;
    span_dropout = distilled || traits().head == HeadStyle::modernbert ? rate : 0;
  }

  std::int64_t longest_sequence() const { return positions - first_position; }

  /// The layers' matrix products in one forward pass.
  double flops_per_token() const;

  Digest digest() const;
};

}  // namespace domsweep::nn
