#pragma once

#include <ATen/core/Tensor.h>

#include <cmath>

namespace domsweep::train {

/// Dynamic loss scaling, which keeps fp16's gradients from underflowing. A step that overflows is
/// done again at half the scale and not skipped, so fp16 learns from the batches that fp32 does.
class LossScale {
 public:
  explicit LossScale(at::ScalarType precision)
      : is_needed_(precision == at::kHalf), value_(is_needed_ ? first : 1) {}

  float value() const { return value_; }

  /// Call before each step's first try.
  void begin_step() {
    if (!is_needed_ || ++steps_unchanged_ <= steps_to_double) return;
    value_ = std::min(2 * value_, largest);
    steps_unchanged_ = 0;
  }

  /// Whether gradients of this norm overflowed, and a lower scale is worth a try. In fp16 it waits
  /// for the device.
  bool back_off(const at::Tensor& gradient_norm) {
    if (value_ == 1 || std::isfinite(gradient_norm.item<float>())) return false;
    value_ /= 2;
    steps_unchanged_ = 0;
    return true;
  }

 private:
  static constexpr float first = 0x1p16F;
  static constexpr float largest = 0x1p24F;
  static constexpr int steps_to_double = 200;

  bool is_needed_;
  float value_;
  int steps_unchanged_ = 0;
};

}  // namespace domsweep::train
