#pragma once

#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <cstddef>

namespace domsweep {

/// A number from `low` to `high`, both included, whatever size RapidCheck has reached.
inline std::size_t any_between(std::size_t low, std::size_t high) {
  return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange(low, high + 1));
}

}  // namespace domsweep
