#pragma once

#include "domsweep/config/study.hpp"

namespace domsweep::data {

/// Whether most texts of `select`'s target, or most of its sources', are not in English. It looks
/// at the first rows of each file, and passes over any that cannot be read.
bool is_mostly_not_english(const config::Study& study);

}  // namespace domsweep::data
