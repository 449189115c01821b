#pragma once

#include <string>
#include <string_view>

namespace domsweep::data {

/// Without ASCII white space at either end.
std::string_view trim(std::string_view text);

/// What two texts must share to be duplicates: Unicode's NFKC case folding, trimmed, with each run
/// of white space as one space.
std::string fold(std::string_view text);

}  // namespace domsweep::data
