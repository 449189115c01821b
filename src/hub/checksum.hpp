#pragma once

#include <string>

namespace domsweep::hub {

/// `checksum` is, in hex, a SHA-256 or the 40 digits of a git blob's hash.
bool has_checksum(std::string_view bytes, const std::string& checksum);

}  // namespace domsweep::hub
