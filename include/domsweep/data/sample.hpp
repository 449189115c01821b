#pragma once

#include "domsweep/config/study.hpp"
#include "domsweep/core/files.hpp"

namespace domsweep::data {

/// Writes `count` of the source's rows, drawn evenly and always the same, as JSON lines. It holds
/// no more rows than that. Returns how many the source has.
std::size_t write_sample(const fs::path& source, const config::Domain& domain, std::size_t count,
                         const fs::path& destination);

}  // namespace domsweep::data
