#pragma once

#include "domsweep/config/study.hpp"
#include "domsweep/core/files.hpp"

namespace domsweep::data {

/// Writes `count` of the source's rows, as JSON lines: a reservoir sample with a fixed seed.
/// Returns how many the source has.
std::size_t write_sample(const fs::path& source, const config::Domain& domain, std::size_t count,
                         const fs::path& destination);

}  // namespace domsweep::data
