#pragma once

#include <vector>

#include "domsweep/acquire/method.hpp"

namespace domsweep::acquire {

/// The largest class probability.
std::vector<float> confidence(const Evidence& evidence);

/// The cosine to the mean embedding of the target's training set.
std::vector<float> similarity_to_target(const Evidence& evidence);

/// How like the errors on half B a row looks, against the rest of half B and the pool.
std::vector<float> likeness_to_errors(const Evidence& evidence);

inline constexpr int discriminator_folds = 5;

/// Each row's fold, with each class spread evenly over them.
std::vector<int> stratified_folds(const std::vector<bool>& positive, std::uint64_t seed);

}  // namespace domsweep::acquire
