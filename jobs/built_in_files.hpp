#pragma once

#include <map>
#include <string>

namespace domsweep::jobs {

/// The files compiled into the program, by their paths in the repository.
const std::map<std::string, std::string>& built_in_files();

}  // namespace domsweep::jobs
