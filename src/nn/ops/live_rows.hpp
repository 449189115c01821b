#pragma once

#include "domsweep/nn/ops/ops.hpp"

namespace domsweep::nn::ops {

/// The rows that an Adam step updates: its words, then every row after the vocabulary.
struct LiveRows {
  explicit LiveRows(const AdamState& state)
      : words(state.words.const_data_ptr<std::int64_t>()),
        word_count(static_cast<int>(state.words.size(0))),
        vocabulary(static_cast<int>(state.vocabulary)),
        count(static_cast<int>(word_count + state.gradients.size(0) - vocabulary)) {}

  C10_HOST_DEVICE int operator[](int i) const {
    return i < word_count ? static_cast<int>(words[i]) : vocabulary + i - word_count;
  }

  const std::int64_t* words;
  int word_count;
  int vocabulary;
  int count;
};

}  // namespace domsweep::nn::ops
