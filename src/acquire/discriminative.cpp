#include <algorithm>
#include <array>

#include "boosted_trees.hpp"
#include "domsweep/acquire/folds.hpp"
#include "domsweep/acquire/method.hpp"
#include "domsweep/core/random.hpp"
#include "domsweep/core/stop.hpp"
#include "domsweep/core/wording.hpp"

namespace domsweep::acquire {
namespace {

/// n / (2 n_class) outside the fold, and 0 inside.
std::vector<float> balanced_weights(const std::vector<bool>& positive, std::span<const int> folds,
                                    int held_out) {
  std::array<double, 2> seen{};
  for (std::size_t row = 0; row < folds.size(); ++row)
    seen[positive[row] ? 1 : 0] += folds[row] != held_out ? 1 : 0;
  std::vector<float> weights(folds.size());
  for (std::size_t row = 0; row < folds.size(); ++row) {
    if (folds[row] != held_out)
      weights[row] = static_cast<float>((seen[0] + seen[1]) / (2 * seen[positive[row] ? 1 : 0]));
  }
  return weights;
}

/// Scores each row of the pool with a model that did not see it. The pool's rows are negatives.
Scores discriminate(const Evidence& evidence, const std::vector<bool>& half_b_positive,
                    std::string_view positives) {
  const auto count = std::count(half_b_positive.begin(), half_b_positive.end(), true);
  if (count < discriminator_folds)
    throw Undefined("half B has {}, and {} folds need one each", count_of(count, positives),
                    discriminator_folds);

  Rows features = evidence.pool_embeddings;
  std::vector<bool> positive(features.size());
  std::ranges::copy(std::span(evidence.target_embeddings).last(half_b_positive.size()),
                    std::back_inserter(features));
  positive.insert(positive.end(), half_b_positive.begin(), half_b_positive.end());
  const std::vector<int> folds = stratified_folds(positive, evidence.seed);
  const BoostedTrees trees(features, positive, evidence.threads);

  Scores scores{std::vector<float>(evidence.pool_size())};
  for (int fold = 0; fold < discriminator_folds; ++fold) {
    throw_if_stop_requested();
    const std::vector<float> predicted =
        trees.fit_and_predict(balanced_weights(positive, folds, fold));
    for (std::size_t row = 0; row < scores.main.size(); ++row) {
      if (folds[row] == fold) scores.main[row] = predicted[row];
    }
  }
  return scores;
}

}  // namespace

std::vector<int> stratified_folds(const std::vector<bool>& positive, std::uint64_t seed) {
  std::vector<int> folds(positive.size());
  std::array<int, 2> dealt{};
  for (const std::size_t row : Random("folds", seed).permutation(positive.size())) {
    folds[row] = dealt[positive[row] ? 1 : 0]++ % discriminator_folds;
  }
  return folds;
}

/// DAL-T: the discriminator's probability that a row is from half B, not from the pool.
Scores likeness_to_target(const Evidence& evidence) {
  return discriminate(evidence, std::vector<bool>(evidence.half_b_size, true), "row");
}

/// DAL-E: the probability that a row is one of the half model's errors on half B, not one of its
/// other rows or from the pool.
Scores likeness_to_errors(const Evidence& evidence) {
  return discriminate(evidence, evidence.half_b_errors, "error");
}

}  // namespace domsweep::acquire
