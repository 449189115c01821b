#pragma once

#include "domsweep/acquire/method.hpp"

namespace domsweep::acquire {

/// A class that the pool's random sample hardly holds.
struct RareClass {
  std::size_t labels = 0;
  std::vector<std::size_t> rows;  ///< Shortlisted rows that the probe assigns to it.
  std::vector<float> probabilities;
};

/// The rare classes that have shortlisted rows.
std::vector<RareClass> find_rare_classes(const Evidence& evidence);

}  // namespace domsweep::acquire
