#pragma once

#include "domsweep/data/corpus.hpp"

namespace domsweep::data {

/// Adds the classes that occur only in the returned rows. Throws InputError for such a class if the
/// config lists all labels, or if it looks like a typo.
void add_new_classes(const Domain& returned, const config::Study& study, Corpus& corpus);

}  // namespace domsweep::data
