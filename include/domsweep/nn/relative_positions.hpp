#pragma once

#include <optional>

#include "domsweep/nn/encoder_config.hpp"
#include "domsweep/nn/layout.hpp"

namespace domsweep::nn {

/// What one layer's attention is told of positions, as `ops` takes it. Each may be undefined.
struct PositionTables {
  at::Tensor rotations;
  at::Tensor bias;
  at::Tensor bias_gradient;
};

/// Positions that enter in attention: rotations, a window, or a learned bias for each distance.
class RelativePositions {
 public:
  /// For one pass.
  struct Tables {
    PositionTables global;
    PositionTables local;
    at::Tensor buckets;  ///< For each distance, its row of the learned bias.
  };

  RelativePositions(Layout& layout, const EncoderConfig& config);

  Tables compute(const at::Tensor& weights, std::int64_t longest) const;
  const PositionTables& of_layer(const Tables& tables, std::int64_t index) const;

  /// After every layer's backward pass.
  void add_gradient(const Buffers& buffers, const Tables& tables) const;

 private:
  EncoderConfig config_;
  std::optional<Slot> bias_;
};

}  // namespace domsweep::nn
