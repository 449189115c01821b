#pragma once

#include <vector>

#include "domsweep/data/corpus.hpp"

namespace domsweep::data {

/// Sorts the rows by their place, so that nothing depends on file order or on other domains. The
/// target's splits come from the front and the pool from the back; other rows are freed.
///
/// Duplicates, or the questions on one passage, lie side by side, and go together into the first
/// split that has room for them all.
void order_and_split(Domain& domain, const config::Split& sizes);

/// Positions in the source's pool of the rows whose text the target does not have. If it is
/// its own source, of those in none of its splits.
std::vector<RowIndex> pool_positions_for(const Domain& target, const Domain& source);

}  // namespace domsweep::data
