#include "garbling.hpp"

#include <unicode/unistr.h>

#include <algorithm>
#include <array>
#include <regex>

#include "domsweep/core/wording.hpp"
#include "domsweep/data/folding.hpp"

namespace domsweep::data {
namespace {

constexpr std::size_t longest_value = 40;

/// A number, a date or a time, as a spreadsheet shows one.
bool is_shown_value(std::string_view cell) {
  static const std::regex shape(
      R"(([-+.,:/%$() \d]|e[-+]|[ap]m|(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*)+)");
  return cell.size() <= longest_value && std::regex_match(fold(cell), shape) &&
         cell.find_first_of("0123456789") != std::string_view::npos;
}

bool became_a_value(std::string_view cell, std::string_view original) {
  return is_shown_value(cell) && (original.starts_with('=') || is_shown_value(original));
}

/// A spreadsheet puts = before a text that it takes for a formula, and adds or drops an apostrophe.
std::string_view after_formula_marks(std::string_view text) {
  return text.substr(std::min(text.find_first_not_of("'= "), text.size()));
}

bool was_cut_to_fit(std::string_view cell, std::string_view original) {
  constexpr std::size_t near_excels_limit = 32'000;
  return cell.size() >= near_excels_limit && original.starts_with(cell);
}

/// The parts of a text that a wrong encoding keeps, and those that it changes.
struct ByteKinds {
  explicit ByteKinds(std::string_view text) {
    for (const char c : text) {
      if (static_cast<unsigned char>(c) >= 0x80) {
        others += c;
      } else if (c == '?') {
        ++question_marks;
      } else if (c > ' ') {
        ascii += c;
      }
    }
  }

  std::string ascii;
  std::string others;
  std::size_t question_marks = 0;
};

bool keeps_an_end(std::string_view now, std::string_view before) {
  constexpr std::size_t bytes = 6;
  return before.size() >= bytes && (now.starts_with(before.substr(0, bytes)) ||
                                    now.ends_with(before.substr(before.size() - bytes)));
}

/// In the CJK code pages, a non-ASCII byte pairs with the next byte, even an ASCII one.
bool was_read_in_double_bytes(std::string_view cell, std::string_view original) {
  const auto legible = [](icu::UnicodeString text) {
    for (const char16_t stand_in : {u'?', u'\x1A', u'\uFFFD'}) text.findAndReplace(stand_in, u"");
    return text;
  };
  const icu::UnicodeString found = legible(icu::UnicodeString::fromUTF8(cell));
  return std::ranges::any_of(
      std::array{"windows-936", "windows-932", "windows-949", "windows-950"},
      [&](const char* page) {
        return found ==
               legible({original.data(), static_cast<std::int32_t>(original.size()), page});
      });
}

bool was_miscoded(std::string_view cell, std::string_view original) {
  constexpr std::string_view replacement = "\uFFFD";
  const ByteKinds now(cell);
  const ByteKinds before(original);
  if (before.others.empty()) return false;
  if (was_read_in_double_bytes(cell, original)) return true;
  if (cell.find(replacement) != std::string_view::npos &&
      original.find(replacement) == std::string_view::npos) {
    return now.ascii.size() <= before.ascii.size() &&
           before.ascii.size() <= now.ascii.size() + count_characters(before.others);
  }
  if (now.ascii != before.ascii) return false;
  const std::size_t characters = count_characters(now.others);
  const std::size_t characters_before = count_characters(before.others);
  // Saved in a code page, a character that it lacks becomes ?.
  const std::size_t with_marks =
      characters + now.question_marks - std::min(now.question_marks, before.question_marks);
  if (characters < characters_before) return with_marks >= characters_before;
  // UTF-8 read as a code page turns each character into several. An edit keeps the start or end.
  return 5 * with_marks >= 7 * characters_before && !keeps_an_end(now.others, before.others);
}

}  // namespace

bool is_lost_text(std::string_view cell) {
  static const std::regex error(R"(|#[^\sa-z#]+[?!]|#N/A|Err:5\d\d)");
  cell = trim(cell);
  return cell.size() <= longest_value && std::regex_match(cell.begin(), cell.end(), error);
}

bool is_garbled(std::string_view cell, std::string_view original) {
  if (is_lost_text(cell) || became_a_value(trim(cell), original)) return true;
  cell = after_formula_marks(trim(cell));
  original = after_formula_marks(trim(original));
  return fold(cell) == fold(original) || was_cut_to_fit(cell, original) ||
         was_miscoded(cell, original);
}

}  // namespace domsweep::data
