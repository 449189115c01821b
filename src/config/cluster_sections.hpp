#pragma once

#include <filesystem>

#include "domsweep/config/cluster.hpp"
#include "section.hpp"

namespace domsweep::config {

Slurm read_slurm(Section& root, const std::filesystem::path& folder);
Scaling read_scaling(Section& root);

}  // namespace domsweep::config
