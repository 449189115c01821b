#pragma once

#include <unicode/uchar.h>
#include <unicode/utf8.h>

#include "domsweep/core/tokens.hpp"

namespace domsweep::text {

struct Character {
  UChar32 code = 0;
  ByteRange origin;
};

/// The one that holds this byte of valid UTF-8.
inline Character character_at(std::string_view utf8, std::size_t byte) {
  const auto* bytes = reinterpret_cast<const std::uint8_t*>(utf8.data());
  auto begin = static_cast<std::int32_t>(byte);
  U8_SET_CP_START(bytes, 0, begin);
  std::int32_t end = begin;
  UChar32 code = 0;
  // NOLINTNEXTLINE(bugprone-inc-dec-in-conditions): in ICU's macro.
  U8_NEXT_OR_FFFD(bytes, end, static_cast<std::int32_t>(utf8.size()), code);
  return {code, {static_cast<std::uint32_t>(begin), static_cast<std::uint32_t>(end)}};
}

}  // namespace domsweep::text
