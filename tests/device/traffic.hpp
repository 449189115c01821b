#pragma once

#include <ATen/core/Tensor.h>

#include <functional>

namespace domsweep::simulated {

/// What work on the simulated GPU would ask of a card. Each kernel is taken to read each of its
/// operands once and write each once, so caches are left out.
struct Traffic {
  std::int64_t launches = 0;
  std::int64_t bytes = 0;

  /// Of this thread's work: ATen's operations, and our kernels as they report themselves.
  static Traffic of(const std::function<void()>& work);
};

/// Counts one launch, and nothing that ATen does while it lives. An operand that is read and
/// written is listed twice.
class Launch {
 public:
  Launch(std::initializer_list<at::Tensor> operands);
  Launch(const Launch&) = delete;
  Launch& operator=(const Launch&) = delete;
  ~Launch();
};

}  // namespace domsweep::simulated
