#pragma once

#include "domsweep/acquire/method.hpp"

namespace domsweep::acquire {

/// A class that the pool's random sample hardly holds.
struct RareClass {
  std::size_t labels = 0;
  std::vector<std::size_t> rows;  ///< Those shortlisted that the probe takes for it.
  std::vector<float> probabilities;
};

/// Those that have such rows.
std::vector<RareClass> find_rare_classes(const Evidence& evidence);

}  // namespace domsweep::acquire
