#pragma once

#include "domsweep/nn/int8_weights.hpp"

namespace domsweep::nn {

/// Mixed precision: a tensor in fp32 beside its copy in the device's working precision. Where that
/// is fp32 too, they are one tensor.
///
/// Only the encoder's matrix products and attention read the copy. Embeddings, LayerNorm, the
/// residual stream and the heads stay in fp32.
struct Mixed {
  at::Tensor fp32;
  at::Tensor working;
  std::shared_ptr<Int8Weights> int8;  ///< If set, the encoder's products read this instead.

  static Mixed of(const at::Tensor& values, at::ScalarType precision) {
    return {values, values.to(precision)};
  }

  bool is_one() const { return fp32.is_same(working); }

  /// The one that can be multiplied with `other`.
  const at::Tensor& matching(const at::Tensor& other) const {
    return other.scalar_type() == at::kFloat ? fp32 : working;
  }

  /// After `fp32` has changed.
  void refresh() const {
    if (!is_one()) working.copy_(fp32);
  }

  template <class Function>
  Mixed map(const Function& function) const {
    const at::Tensor mapped = function(fp32);
    return {mapped, is_one() ? mapped : function(working)};
  }
};

}  // namespace domsweep::nn
