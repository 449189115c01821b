#include "jobs/built_in_files.hpp"

namespace domsweep::jobs {

const std::map<std::string, std::string>& built_in_files() {
  static const std::map<std::string, std::string> files{
#include "built_in_files.inc"
  };
  return files;
}

}  // namespace domsweep::jobs
