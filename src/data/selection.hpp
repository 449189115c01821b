#pragma once

#include "domsweep/data/corpus.hpp"

namespace domsweep::data {

/// For `select` and `train`. Only the target has labels, and those that came back join it. No text
/// is in the pools twice.
Corpus load_for_selection(const config::Study& study);

}  // namespace domsweep::data
