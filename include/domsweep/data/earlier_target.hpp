#pragma once

#include "domsweep/data/corpus.hpp"

namespace domsweep::data {

/// Throws InputError if the output folder was made for another target. One that was edited or moved
/// is the same. `target` has all its rows.
void require_same_target(const config::Select& select, const Domain& target);

}  // namespace domsweep::data
