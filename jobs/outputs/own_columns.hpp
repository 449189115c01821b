#pragma once

#include <span>

#include "domsweep/data/corpus.hpp"
#include "jobs/outputs/table.hpp"

namespace domsweep::jobs {

/// The table, which has a row for each of `rows`, and then the other columns of the user's files. A
/// name that is taken, or that would mean something in a file that comes back, gets "own_" before
/// it.
Table with_own_columns(const Table& table, std::span<const data::Row* const> rows);

}  // namespace domsweep::jobs
