#pragma once

#include <string>

#include "domsweep/core/files.hpp"

/// The environment variables of Hugging Face's own clients.
namespace domsweep::hub {

fs::path cache_root();
std::string endpoint();
bool is_offline();

/// Empty if there is none.
std::string access_token();

}  // namespace domsweep::hub
