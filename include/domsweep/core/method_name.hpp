#pragma once

#include <algorithm>
#include <cctype>
#include <string_view>

namespace domsweep {

/// For a user's own method. It must not read as a combination of others.
inline bool is_free_method_name(std::string_view name, const auto& taken) {
  const auto is_plain = [](unsigned char c) {
    return std::isalnum(c) != 0 || c == '-' || c == '_';
  };
  return !name.empty() && name != "none" && name != "optimal" &&
         std::ranges::count(taken, name) == 0 && std::ranges::all_of(name, is_plain);
}

}  // namespace domsweep
