#pragma once

#include <map>
#include <string>

namespace domsweep::jobs {

std::string own_version();

/// Of what can change the last bits of a result.
std::map<std::string, std::string> versions();

}  // namespace domsweep::jobs
