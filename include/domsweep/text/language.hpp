#pragma once

#include <string_view>

namespace domsweep::text {

enum class Language : unsigned char { unclear, english, other };

/// By the script, and by the commonest words. It is rough, and meant to be summed over many texts.
Language guess_language(std::string_view utf8);

}  // namespace domsweep::text
