#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace domsweep::data {

/// Without ASCII white space at either end.
std::string_view trim(std::string_view text);

/// The parts between ASCII white space.
std::vector<std::string_view> words_in(std::string_view text);

/// What two texts must share to be duplicates: Unicode's NFKC case folding, trimmed, with each run
/// of white space as one space.
std::string fold(std::string_view text);

}  // namespace domsweep::data
