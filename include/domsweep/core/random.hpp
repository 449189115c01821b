#pragma once

#include <concepts>
#include <cstdint>
#include <string_view>
#include <vector>

namespace domsweep {

/// A SplitMix64 stream, named by its purpose and whatever should vary it. The standard library's
/// distributions and shuffle are not used, because they differ between implementations.
class Random {
 public:
  explicit Random(std::string_view purpose, std::integral auto... seeds) {
    for (const unsigned char letter : purpose) absorb(letter);
    (absorb(static_cast<std::uint64_t>(seeds)), ...);
  }

  std::uint64_t next() {
    std::uint64_t bits = state_ += 0x9e3779b97f4a7c15;
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
    return bits ^ (bits >> 31);
  }

  /// In [0, bound). The modulo's bias is below bound / 2^64.
  std::size_t below(std::size_t bound) { return next() % bound; }

  /// Above 0 and below 1.
  double uniform() { return (static_cast<double>(next() >> 12) + 0.5) * 0x1p-52; }

  /// 0 to count - 1, shuffled.
  std::vector<std::size_t> permutation(std::size_t count);

 private:
  void absorb(std::uint64_t value) { state_ = next() + value; }

  std::uint64_t state_ = 0;
};

}  // namespace domsweep
