#pragma once

#include <map>
#include <string>

namespace domsweep::jobs {

/// Of domsweep, its commit, its main libraries, the compiler and the CPU's instructions.
std::map<std::string, std::string> versions();

/// The same, as lines of text.
std::string describe_versions();

}  // namespace domsweep::jobs
