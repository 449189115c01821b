#pragma once

#include <string>
#include <vector>

#include "jobs/materials.hpp"

namespace domsweep::jobs {

/// A line per domain, then per target, that counts each row left out, relabelled or truncated.
/// `check` prints them and every run logs them.
std::vector<std::string> account_for_rows(const Materials& materials);

}  // namespace domsweep::jobs
