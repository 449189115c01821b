#pragma once

#include "domsweep/nn/small_models.hpp"

namespace domsweep::nn::small {

/// A BiLSTM under a decoder that is told each word's previous tag: in training the target's, and
/// otherwise its own likeliest.
std::unique_ptr<Model> make_lstm_tagger(const SmallConfig& config);

}  // namespace domsweep::nn::small
