#pragma once

#include <algorithm>
#include <cctype>
#include <string_view>

namespace domsweep {

/// Whether a user's method may have this name: not taken, and with no sign that combines methods.
inline bool is_free_method_name(std::string_view name, const auto& taken) {
  const auto is_plain = [](unsigned char c) {
    return std::isalnum(c) != 0 || c == '-' || c == '_';
  };
  return !name.empty() && name != "none" && name != "optimal" &&
         std::ranges::count(taken, name) == 0 && std::ranges::all_of(name, is_plain);
}

}  // namespace domsweep
