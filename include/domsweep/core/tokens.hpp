#pragma once

#include <cstdint>
#include <limits>
#include <span>
#include <string_view>
#include <vector>

namespace domsweep {

using TokenId = std::int32_t;

/// A view of one tokenized text or pair of texts, special tokens included.
struct Tokens : std::span<const TokenId> {
  static constexpr std::size_t no_second_text = std::numeric_limits<std::size_t>::max();

  Tokens(const std::vector<TokenId>& ids, std::size_t second = no_second_text)
      : span(ids), second_text(second) {}

  std::size_t second_text;  ///< The index of its first token.
};

/// Part of a UTF-8 text.
struct ByteRange {
  std::uint32_t begin = 0;
  std::uint32_t end = 0;

  std::string_view of(std::string_view text) const { return text.substr(begin, end - begin); }
  auto operator<=>(const ByteRange&) const = default;
};

}  // namespace domsweep
