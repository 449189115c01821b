#pragma once

#include "domsweep/data/corpus.hpp"

namespace domsweep::data {

/// All usable rows of the domain's files, as they come, and what became of the others.
Domain read_domain(const config::Domain& settings, const config::Study& study);

}  // namespace domsweep::data
