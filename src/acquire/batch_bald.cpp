// BatchBALD, of Kirsch, van Amersfoort and Gal.
//
// By the chain rule, what a row adds to the batch's mutual information with the dropout masks is
// its own, given the labels of the rows before it. So we keep those labels' possible outcomes, each
// with its chance and its posterior over the masks.

#include <ATen/TensorOperators.h>
#include <ATen/ops/arange.h>
#include <ATen/ops/empty.h>
#include <ATen/ops/searchsorted.h>

#include <algorithm>
#include <limits>

#include "domsweep/acquire/method.hpp"
#include "domsweep/core/random.hpp"
#include "domsweep/nn/host_tensors.hpp"
#include "pick_progress.hpp"

namespace domsweep::acquire {
namespace {

/// Outcomes are enumerated exactly up to this many, and sampled beyond it.
constexpr std::int64_t most_outcomes = 1000;
constexpr std::int64_t values_at_once = 1 << 17;

/// Over the last dimension.
at::Tensor entropy_of(const at::Tensor& probabilities) {
  return probabilities.clamp_min(1e-30).log_().mul_(probabilities).sum(-1).neg_();
}

class Outcomes {
 public:
  explicit Outcomes(std::int64_t passes)
      : chances_(at::empty({1}).fill_(1)),
        posteriors_(at::empty({1, passes}).fill_(1 / static_cast<double>(passes))) {}

  /// Each row's conditional mutual information. `samples` is [rows, classes, passes], and
  /// `entropies` is [rows, passes].
  at::Tensor information(const at::Tensor& samples, const at::Tensor& entropies) const {
    const at::Tensor expected = at::empty({samples.size(0)});
    const std::int64_t step = 1 + (values_at_once / (chances_.size(0) * samples.size(1)));
    for (std::int64_t first = 0; first < samples.size(0); first += step) {
      const at::Tensor some = samples.slice(0, first, first + step);
      const at::Tensor mixed = some.flatten(0, 1).mm(posteriors_.t());
      expected.slice(0, first, first + step)
          .copy_(mixed.clamp_min_(1e-30)
                     .log()
                     .mul_(mixed)
                     .mv(chances_)
                     .view({some.size(0), -1})
                     .sum(1));
    }
    return expected.neg_().sub_(entropies.mv(posteriors_.t().mv(chances_)));
  }

  /// `sample` is the picked row's.
  void extend(const at::Tensor& sample, Random& random) {
    const at::Tensor joint = posteriors_.unsqueeze(1).mul(sample).flatten(0, 1);
    const at::Tensor evidence = joint.sum(1);
    chances_ = evidence.view({chances_.size(0), -1}).mul(chances_.unsqueeze(1)).flatten();
    posteriors_ = joint / evidence.clamp_min(1e-30).unsqueeze(1);
    if (chances_.size(0) <= most_outcomes) return;

    const at::Tensor sums = chances_.cumsum(0, at::kDouble);
    const at::Tensor comb =
        (at::arange(most_outcomes, at::kDouble) + random.uniform()) / most_outcomes;
    posteriors_ = posteriors_.index_select(0, at::searchsorted(sums, comb * sums[-1]));
    chances_ = at::empty({most_outcomes}).fill_(1.0 / most_outcomes);
  }

 private:
  at::Tensor chances_;
  at::Tensor posteriors_;
};

}  // namespace

/// Scores each pick by the batch's joint mutual information once it is added. Rows past the budget
/// follow, in order of their own mutual information.
Scores joint_information(const Evidence& evidence) {
  constexpr auto passes = static_cast<std::int64_t>(sampled_passes);
  const Rows& pool = evidence.sampled_probabilities;
  at::Tensor samples = at::empty({std::ssize(pool), passes, std::ssize(pool.front()) / passes});
  auto* next = samples.data_ptr<float>();
  for (const auto row : pool) next = std::ranges::copy(row, next).out;
  const at::Tensor entropies = entropy_of(samples);
  samples = samples.transpose(1, 2).contiguous();

  Outcomes outcomes(passes);
  const at::Tensor alone = outcomes.information(samples, entropies).neg_();
  Scores scores{std::vector(pool.size(), std::numeric_limits<float>::infinity()),
                nn::to_vector<float>(alone)};

  Random random("batchbald", evidence.seed);
  const at::Tensor is_picked = at::empty({std::ssize(pool)}, at::kBool).zero_();
  float total = 0;
  PickProgress progress(evidence.budget);
  for (std::size_t turn = 0; turn < std::min(evidence.budget, pool.size()); ++turn) {
    progress.count_pick();
    const at::Tensor gains = outcomes.information(samples, entropies).masked_fill_(is_picked, -1);
    const auto row = gains.argmax().item<std::int64_t>();
    scores.main[row] = total += std::max(0.0F, gains[row].item<float>());
    scores.on_ties[row] = static_cast<float>(turn);
    is_picked[row] = true;
    outcomes.extend(samples[row], random);
  }
  return scores;
}

}  // namespace domsweep::acquire
