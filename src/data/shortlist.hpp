#pragma once

#include "domsweep/data/corpus.hpp"

namespace domsweep::data {

/// A selection's pool is a random sample of each source, which misses rare classes. This reads all
/// the other rows, and adds those that most resemble each class's labelled ones.
void add_shortlist(const config::Study& study, Corpus& corpus);

}  // namespace domsweep::data
