#include "span_places.hpp"

#include <unicode/unistr.h>

#include <algorithm>

#include "domsweep/core/error.hpp"
#include "domsweep/core/wording.hpp"
#include "domsweep/data/folding.hpp"
#include "domsweep/data/questions.hpp"

namespace domsweep::data {

CharacterRange place_span(std::string_view text, CharacterRange claimed, std::string_view own_text,
                          std::string_view where) {
  if (trim(own_text).empty()) return claimed;
  const icu::UnicodeString units = icu::UnicodeString::fromUTF8(text);
  const auto within = [&](std::size_t offset) {
    return static_cast<std::int32_t>(std::min<std::size_t>(offset, units.length()));
  };
  const auto has_own_text = [&](std::int32_t first, std::int32_t past) {
    std::string found;
    return fold(units.tempSubStringBetween(first, past).toUTF8String(found)) == fold(own_text);
  };
  const std::int32_t start = within(claimed.start);
  const std::int32_t end = within(claimed.end);
  if (has_own_text(units.moveIndex32(0, start), units.moveIndex32(0, end))) return claimed;
  if (has_own_text(start, end)) {
    return {static_cast<std::size_t>(units.countChar32(0, start)),
            static_cast<std::size_t>(units.countChar32(0, end))};
  }
  const auto nearest = place_answer(text, {.text = own_text, .first = start});
  if (!nearest) {
    throw InputError("{}: the span {} is not in its text; correct one of them", where,
                     quote(own_text));
  }
  return {count_characters(text.substr(0, nearest->range.begin)),
          count_characters(text.substr(0, nearest->range.end))};
}

}  // namespace domsweep::data
