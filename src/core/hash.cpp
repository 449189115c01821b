#include "domsweep/core/hash.hpp"

#include <fmt/format.h>
#include <xxhash.h>

#include <array>
#include <bit>

namespace domsweep {

static_assert(std::endian::native == std::endian::little);

std::string Digest::hex() const { return fmt::format("{:016x}{:016x}", high, low); }

Digest digest_bytes(std::string_view bytes) {
  const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
  return {.high = hash.high64, .low = hash.low64};
}

void Hasher::add(std::string_view text) {
  add_word(text.size());
  encoded_ += text;
}

void Hasher::add(double number) { add_word(std::bit_cast<std::uint64_t>(number)); }

void Hasher::add(const Digest& digest) {
  add_word(digest.high);
  add_word(digest.low);
}

void Hasher::add_word(std::uint64_t word) {
  const auto bytes = std::bit_cast<std::array<char, sizeof word>>(word);
  encoded_.append(bytes.data(), bytes.size());
}

}  // namespace domsweep
