// The input is a model.safetensors or, for a high choice, a config.json.

#include "domsweep/nn/checkpoint.hpp"
#include "domsweep/nn/encoder_config.hpp"
#include "harness.hpp"

using namespace domsweep;

void exercise(std::uint8_t choice, std::string_view bytes) {
  if (choice >= 192) {
    const auto config = nn::EncoderConfig::read(saved_as("config.json", bytes));
    return require(config.width % config.heads == 0 && config.longest_sequence() >= 3);
  }
  nn::Layout layout(3);
  layout.add({"a.weight"}, {2, 3}, nn::Layout::Start::normal);
  layout.take_from(nn::Layout::Source::checkpoint_if_there);
  layout.add({"LayerNorm.bias"}, {3}, nn::Layout::Start::zeros);

  const nn::Checkpoint checkpoint(saved_as("model.safetensors", bytes));
  checkpoint.require(layout);
  nn::initial_weights(layout, &checkpoint, 0);
}
