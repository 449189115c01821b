#pragma once

#include "domsweep/data/corpus.hpp"

namespace domsweep::data {

/// Makes `select.test` the target's test set. Its rows that repeat a labelled one are left out, and
/// no pool offers the others.
void add_test_rows(const config::Study& study, Corpus& corpus);

}  // namespace domsweep::data
