#include "jobs/versions.hpp"

#include <ATen/Version.h>
#include <torch/version.h>

namespace domsweep::jobs {

std::string own_version() { return DOMSWEEP_VERSION; }

std::map<std::string, std::string> versions() {
  return {{"domsweep", own_version()},
          {"libtorch", TORCH_VERSION},
          {"xgboost", DOMSWEEP_XGBOOST_VERSION},
          {"compiler", __VERSION__},
          {"cpu", at::get_cpu_capability()}};
}

}  // namespace domsweep::jobs
