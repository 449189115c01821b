#pragma once

#include "domsweep/data/corpus.hpp"

namespace domsweep::data {

/// Gives the corpus the classes that only the rows that came back have. Throws InputError if the
/// config lists all labels, or if one looks like a slip.
void add_new_classes(const Domain& returned, const config::Study& study, Corpus& corpus);

}  // namespace domsweep::data
