#pragma once

#include <ATen/core/Tensor.h>

#include <map>
#include <memory>
#include <utility>

namespace domsweep::nn {

/// A dense layer's weights in 8 bits, for inference. Each row of the input is quantized on its own,
/// so its result depends on no other row.
class Int8Matrix {
 public:
  virtual ~Int8Matrix() = default;

  /// result = input x weights' + bias, all fp32. The bias may be undefined.
  virtual void multiply(const at::Tensor& result, const at::Tensor& input,
                        const at::Tensor& bias) const = 0;
};

/// By their offset in the layout and their outputs. Each is made when a pass first needs it.
struct Int8Weights {
  std::map<std::pair<std::int64_t, std::int64_t>, std::unique_ptr<Int8Matrix>> matrices;
};

}  // namespace domsweep::nn
