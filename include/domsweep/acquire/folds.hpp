#pragma once

#include <cstdint>
#include <vector>

namespace domsweep::acquire {

inline constexpr int discriminator_folds = 5;

/// Each row's fold, with each class spread evenly over them.
std::vector<int> stratified_folds(const std::vector<bool>& positive, std::uint64_t seed);

}  // namespace domsweep::acquire
