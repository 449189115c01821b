#pragma once

#include <compare>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <ranges>
#include <string>
#include <string_view>

namespace domsweep {

/// 128 bits of XXH3.
struct Digest {
  std::uint64_t high = 0;
  std::uint64_t low = 0;

  std::string hex() const;
  auto operator<=>(const Digest&) const = default;
};

Digest digest_bytes(std::string_view bytes);

/// Hashes a sequence of values. Strings and ranges carry their length, so ("ab", "c") and
/// ("a", "bc") differ, and integers hash by value whatever their type. Stored results are found
/// by these digests: the encoding must never change.
class Hasher {
 public:
  void add(std::string_view text);
  void add(double number);
  void add(const Digest& digest);
  void add(std::integral auto number) { add_word(static_cast<std::uint64_t>(number)); }

  template <std::ranges::sized_range Range>
    requires(!std::convertible_to<Range, std::string_view>)
  void add(const Range& values) {
    add(std::ranges::size(values));
    for (const auto& value : values) add(value);
  }

  Digest digest() const { return digest_bytes(encoded_); }

 private:
  void add_word(std::uint64_t word);

  std::string encoded_;
};

Digest digest_of(const auto&... parts) {
  Hasher hasher;
  (hasher.add(parts), ...);
  return hasher.digest();
}

}  // namespace domsweep

template <>
struct std::hash<domsweep::Digest> {
  std::size_t operator()(const domsweep::Digest& digest) const noexcept { return digest.low; }
};
