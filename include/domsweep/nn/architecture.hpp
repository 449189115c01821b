#pragma once

#include <span>
#include <string_view>

namespace domsweep::nn {

/// The numbers are part of stored keys.
enum class Architecture : unsigned char {
  bert,
  roberta,
  distilbert,
  xlm_roberta,
  mpnet,
  modernbert
};

enum class Positions : unsigned char {
  learned,
  learned_and_biased,  ///< Attention also has a learned bias for each distance.
  rotary
};

enum class Activation : unsigned char { none, tanh, relu, gelu };

/// What lies between the encoder and the last dense layer.
enum class HeadStyle : unsigned char {
  bert,        ///< For classes, the pretrained pooler with tanh.
  roberta,     ///< For classes, dropout and a new dense layer with tanh.
  distilbert,  ///< For classes, a new dense layer with ReLU.
  modernbert   ///< For every task, the pretrained dense layer, GELU and LayerNorm.
};

struct Renaming {
  std::string_view theirs;
  std::string_view ours;
};

/// How an architecture differs from BERT.
struct Traits {
  Architecture architecture;
  std::string_view model_type;  ///< In config.json.
  std::string_view class_name;  ///< As transformers' classes begin.
  std::string_view prefix;      ///< Of the encoder's tensors, under a head.
  HeadStyle head = HeadStyle::bert;
  Positions positions = Positions::learned;
  bool pre_norm = false;  ///< The residual stream bypasses each LayerNorm.
  bool gated = false;     ///< GeGLU in place of GELU, with no dropout after it.
  bool biases = true;
  bool one_projection = false;  ///< One tensor holds the queries', keys' and values' weights.

  /// Parts of names. Where one of ours holds another, it comes first.
  std::span<const Renaming> names;
  std::span<const Renaming> head_names;  ///< Used only from ours to theirs.
};

std::span<const Traits> architectures();

inline const Traits& traits_of(Architecture architecture) {
  return architectures()[static_cast<std::size_t>(architecture)];
}

}  // namespace domsweep::nn
