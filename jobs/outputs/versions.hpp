#pragma once

#include <map>
#include <string>

namespace domsweep::jobs {

/// The versions of domsweep, its main libraries and the compiler, and the CPU's instruction set.
std::map<std::string, std::string> versions();

/// The same, as lines of text.
std::string describe_versions();

}  // namespace domsweep::jobs
