#include "jobs/outputs/versions.hpp"

#include <ATen/Version.h>
#include <fmt/format.h>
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

std::string describe_versions() {
  auto all = versions();
  std::string text = fmt::format("domsweep {}, commit {}", all["domsweep"], all["commit"]);
  for (const auto& [name, version] : all) {
    if (name != "domsweep" && name != "commit") text += fmt::format("\n  {:9} {}", name, version);
  }
  return text;
}

}  // namespace domsweep::jobs
