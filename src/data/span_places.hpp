#pragma once

#include <cstddef>
#include <string_view>

namespace domsweep::data {

struct CharacterRange {
  std::size_t start = 0;
  std::size_t end = 0;
};

/// In code points. Tools that run in a browser count UTF-16 units, so the span's `own_text`
/// decides, if it has one. Throws InputError, naming `where`, if the text does not hold it.
CharacterRange place_span(std::string_view text, CharacterRange claimed, std::string_view own_text,
                          std::string_view where);

}  // namespace domsweep::data
