#pragma once

#include <set>

#include "domsweep/config/study.hpp"
#include "domsweep/core/files.hpp"

namespace domsweep::data {

struct FoundFiles {
  std::vector<fs::path> files;
  std::size_t passed_over = 0;  ///< Files in a folder that were skipped for their extension.
};

/// At any depth, but for hidden ones and those in our own output folders.
std::set<fs::path> files_in(const fs::path& folder);

/// The domain's paths, with each folder and each pattern as its files in order of name.
FoundFiles find_files(const config::Domain& domain);

}  // namespace domsweep::data
