#pragma once

#include <cstdint>

namespace domsweep::nn::ops {

/// The exact product of a block of unsigned bytes with a fixed matrix of signed ones.
class IntegerProduct {
 public:
  static constexpr std::int64_t block_rows = 64;

  virtual ~IntegerProduct() = default;

  /// On the calling thread. Both have room for a whole block, of which `rows` matter.
  virtual void multiply(const std::uint8_t* left, std::int64_t rows, std::int32_t* sums) const = 0;
};

}  // namespace domsweep::nn::ops
