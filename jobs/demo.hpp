#pragma once

#include "domsweep/core/files.hpp"

namespace domsweep::jobs {

/// Writes the demo's generated domains and its config into `folder`, and returns the config's
/// path. Files that are already there are kept, so the demo can be edited and run again.
fs::path write_demo(const fs::path& folder);

}  // namespace domsweep::jobs
