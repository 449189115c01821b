#pragma once

#include <algorithm>
#include <string>
#include <string_view>

/// A spreadsheet runs a cell that starts with = + - or @ as a formula, unless an apostrophe comes
/// first. Text that already looks guarded is guarded again, so that it can always be undone.
namespace domsweep {

inline bool needs_guard(std::string_view text) {
  const std::size_t first = text.find_first_not_of("' ");
  return first != std::string_view::npos && text.substr(first, 1).find_first_of("=+-@\t\r") == 0;
}

/// Such as the label -1, which is no formula.
inline bool is_signed_number(std::string_view text) {
  return text.size() > 1 && text.find_first_of("+-") == 0 &&
         text.find_first_not_of("0123456789.", 1) == std::string_view::npos &&
         std::ranges::count(text, '.') <= 1 && text.back() != '.';
}

inline std::string guarded(const std::string& text) {
  return needs_guard(text) && !is_signed_number(text) ? '\'' + text : text;
}

inline std::string_view unguarded(std::string_view cell) {
  return cell.substr(cell.starts_with('\'') && needs_guard(cell) ? 1 : 0);
}

}  // namespace domsweep
