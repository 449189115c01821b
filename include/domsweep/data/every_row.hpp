#pragma once

#include <functional>

#include "domsweep/data/corpus.hpp"

namespace domsweep::data {

/// Streams an unlabelled domain in the order of its files, rows with no text too. A row's
/// `other_cells` are all its columns, and hold its text. Throws InputError.
void for_every_row(const config::Domain& domain, const std::function<void(Row)>& visit);

}  // namespace domsweep::data
