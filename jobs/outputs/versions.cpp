#include "jobs/outputs/versions.hpp"

#include <ATen/Version.h>
#include <torch/version.h>

#include "build_facts.hpp"
#include "commit.hpp"
#include "domsweep/cluster/world.hpp"

namespace domsweep::jobs {

std::map<std::string, std::string> versions() {
  return {{"domsweep", DOMSWEEP_VERSION},    {"commit", DOMSWEEP_COMMIT},
          {"arrow", DOMSWEEP_ARROW_VERSION}, {"hdf5", DOMSWEEP_HDF5_VERSION},
          {"icu", DOMSWEEP_ICU_VERSION},     {"libtorch", TORCH_VERSION},
          {"mpi", cluster::mpi_version()},   {"xgboost", DOMSWEEP_XGBOOST_VERSION},
          {"compiler", __VERSION__},         {"cpu", at::get_cpu_capability()}};
}

}  // namespace domsweep::jobs
