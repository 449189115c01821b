#pragma once

#include "domsweep/acquire/method.hpp"

namespace domsweep::acquire {

Scores confidence(const Evidence& evidence);
Scores entropy(const Evidence& evidence);
Scores energy(const Evidence& evidence);
Scores disagreement(const Evidence& evidence);

/// The cosine to the mean embedding of the target's training set.
Scores similarity_to_target(const Evidence& evidence);

/// How like half B a row looks, against the pool.
Scores likeness_to_target(const Evidence& evidence);

/// How like the errors on half B a row looks, against the rest of half B and the pool.
Scores likeness_to_errors(const Evidence& evidence);

/// The score of its source's child model.
Scores source_score(const Evidence& evidence);

/// Its turn, if the sources are drawn from in proportion to how near their children come to M_A.
Scores turn_by_share(const Evidence& evidence);

inline constexpr int discriminator_folds = 5;

/// Each row's fold, with each class spread evenly over them.
std::vector<int> stratified_folds(const std::vector<bool>& positive, std::uint64_t seed);

}  // namespace domsweep::acquire
