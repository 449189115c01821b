#include <algorithm>
#include <array>

#include "boosted_trees.hpp"
#include "domsweep/acquire/scores.hpp"
#include "domsweep/core/random.hpp"
#include "domsweep/core/stop.hpp"
#include "domsweep/core/wording.hpp"

namespace domsweep::acquire {
namespace {

/// Scores each row of the pool with a model that did not see it. The pool's rows are negatives.
std::vector<float> discriminate(const Evidence& evidence,
                                const std::vector<bool>& half_b_positive) {
  const std::size_t pool = evidence.pool_size;
  const std::size_t half_a = evidence.target_embeddings.rows() - half_b_positive.size();
  std::vector<bool> positive(pool);
  positive.insert(positive.end(), half_b_positive.begin(), half_b_positive.end());
  const std::vector<int> folds = stratified_folds(positive, evidence.seed);

  std::vector<float> scores(pool);
  for (int fold = 0; fold < discriminator_folds; ++fold) {
    throw_if_stop_requested();
    Matrix seen;
    std::vector<bool> seen_positive;
    Matrix held_out;
    for (std::size_t row = 0; row < positive.size(); ++row) {
      const auto features = row < pool ? evidence.pool_embeddings.row(row)
                                       : evidence.target_embeddings.row(half_a + row - pool);
      if (folds[row] != fold) {
        seen.append(features);
        seen_positive.push_back(positive[row]);
      } else if (row < pool) {
        held_out.append(features);
      }
    }
    if (held_out.rows() == 0) continue;
    const std::vector<float> predicted =
        BoostedTrees(seen, seen_positive, evidence.threads).probabilities(held_out);
    for (std::size_t row = 0, next = 0; row < pool; ++row) {
      if (folds[row] == fold) scores[row] = predicted[next++];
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

std::vector<float> likeness_to_errors(const Evidence& evidence) {
  const std::vector<bool>& errors = evidence.half_b_errors;
  const auto count = std::count(errors.begin(), errors.end(), true);
  if (count < discriminator_folds) {
    throw Undefined("the model trained on half A made {} on half B, and {} folds need one each",
                    count_of(count, "error"), discriminator_folds);
  }
  return discriminate(evidence, errors);
}

}  // namespace domsweep::acquire
