#include "domsweep/train/trainer.hpp"

#include <ATen/Context.h>
#include <ATen/ops/ones.h>
#include <ATen/ops/randn.h>
#include <ATen/ops/zeros_like.h>

#include "domsweep/train/inference.hpp"
#include "domsweep/train/passes.hpp"
#include "property.hpp"
#include "small_model.hpp"
#include "support.hpp"

namespace domsweep::train {
namespace {

using testing::FloatNear;
using testing::Pointwise;

TEST(Gradients, MatchFiniteDifferencesWithDropoutOn) {
  const SmallTask task(5, 40);
  const at::Tensor weights = task.lively_weights();
  const auto loss_at = [&](const at::Tensor& moved) {
    return Trainer(task.model, moved, task.examples, 7).add_gradients(task.all);
  };
  Trainer trainer(task.model, weights, task.examples, 7);
  trainer.add_gradients(task.all);

  for (const auto& entry : task.model.layout().entries()) {
    if (entry.name.ends_with("key.bias")) continue;  // Softmax cancels it.
    const at::Tensor gradient = entry.slot.in(trainer.gradients());
    const auto slope = gradient.norm().item<double>();
    constexpr double distance = 0.01;
    const at::Tensor nudge = at::zeros_like(weights);
    entry.slot.in(nudge).add_(gradient, distance / slope);
    const double measured =
        (loss_at(weights.add(nudge)) - loss_at(weights.sub(nudge))) / (2 * distance);
    EXPECT_NEAR(measured, slope, 0.01 * slope) << entry.name;
  }
}

TEST(Gradients, OfABatchAreTheMeanOfItsExamplesWhateverThePasses) {
  const SmallTask task(30, 280);
  ASSERT_GT(split_into_passes(task.examples.sequences).size(), 1);
  Trainer together(task.model, task.lively_weights(), task.examples, 7);
  Trainer singly(task.model, task.lively_weights(), task.examples, 7);
  together.add_gradients(task.all);
  for (const std::size_t& example : task.all) singly.add_gradients({&example, 1});
  EXPECT_TRUE(together.gradients().allclose(singly.gradients().div(30), 1e-3, 1e-5));
}

TEST(Logits, DoNotDependOnTheOtherTextsOfABatch) {
  EXPECT_TRUE(rc::check([] {
    const SmallTask task(any_between(1, 6), any_between(2, 70), any_between(0, 1000));
    const at::Tensor weights = task.lively_weights();
    const Matrix packed = predict_logits(task.model, weights, task.examples.sequences);
    const std::size_t row = any_between(0, task.all.size() - 1);
    const Matrix alone = predict_logits(task.model, weights, {&task.examples.sequences[row], 1});
    RC_ASSERT(testing::Value(packed.row(row), Pointwise(FloatNear(1e-4), alone.values)));
  }));
}

TEST(Product, MatchesAtenInAnyShapeAndLayoutAndIgnoresTheThreads) {
  at::manual_seed(0);
  EXPECT_TRUE(rc::check([] {
    const auto size = [](std::size_t most) {
      return static_cast<std::int64_t>(any_between(1, most));
    };
    const auto factor = [](std::int64_t rows, std::int64_t columns) {
      return any_between(0, 1) == 0 ? at::randn({rows, columns}) : at::randn({columns, rows}).t();
    };
    const at::Tensor left = factor(size(40), size(900));
    const at::Tensor right = factor(left.size(1), size(900));
    const at::Tensor bias = at::randn({right.size(1)});
    const auto product = [&](int threads) {
      nn::ops::configure_cpu(threads);
      at::Tensor result = left.new_empty({left.size(0), right.size(1)});
      nn::ops::multiply(result, left, right, bias);
      return result;
    };
    RC_ASSERT(product(1).allclose(bias.addmm(left, right), 1e-4, 2e-4));
    RC_ASSERT(product(3).equal(product(1)));
  }));
}

TEST(Dropout, DropsItsShareKeepsTheMeanAndDiffersBySite) {
  const SmallTask task(20, 200);
  std::vector<std::uint64_t> seeds(task.all.begin(), task.all.end());
  const nn::Batch batch(task.examples.sequences, seeds);
  const auto mask_at = [&](std::uint32_t site) {
    const at::Tensor values = at::ones({batch.tokens.size(0), 101});
    nn::ops::apply_dropout(values, batch.all_tokens.dropout(site, 0.1F));
    return values;
  };
  const auto share_of_zeros = [](const at::Tensor& values) {
    return values.eq(0).to(at::kFloat).mean().item<double>();
  };
  EXPECT_NEAR(share_of_zeros(mask_at(0)), 0.1, 0.003);
  EXPECT_NEAR(mask_at(0).mean().item<double>(), 1, 0.003);
  EXPECT_NEAR(share_of_zeros(mask_at(0).add(mask_at(1))), 0.01, 0.001);
}

TEST(FineTune, LearnsAndRepeatsItselfForOneSeedAlone) {
  const SmallTask task(60, 6);
  const auto trained = [&](std::uint64_t seed) {
    const at::Tensor weights = nn::initial_weights(task.model.layout(), nullptr, 0);
    const Schedule schedule{.learning_rate = 3e-3, .epochs = 30, .examples_per_step = 7};
    EXPECT_LT(fine_tune(task.model, weights, task.examples, schedule, seed), 0.2);
    return weights;
  };
  EXPECT_TRUE(trained(1).equal(trained(1)));
  EXPECT_FALSE(trained(1).equal(trained(2)));
}

TEST(FineTune, StopsWhenTheNumbersAreNoLongerFinite) {
  const SmallTask task(10, 6);
  const Schedule schedule{.learning_rate = 1e30, .epochs = 5, .examples_per_step = 5};
  EXPECT_THROW(fine_tune(task.model, task.lively_weights(), task.examples, schedule, 0), Diverged);
}

TEST(Passes, CoverEverySequenceOnceAndStayNearTheLimit) {
  EXPECT_TRUE(rc::check([] {
    constexpr std::size_t longest = 300;
    const SmallTask task(any_between(1, 100), longest, any_between(0, 1000));
    std::size_t next = 0;
    for (const auto [first, count] : split_into_passes(task.examples.sequences)) {
      RC_ASSERT(first == next);
      std::size_t tokens = 0;
      for (; next < first + count; ++next) tokens += task.texts[next].size();
      RC_ASSERT(tokens > 0U);
      RC_ASSERT(tokens <= tokens_per_pass + longest);
    }
    RC_ASSERT(next == task.all.size());
  }));
}

}  // namespace
}  // namespace domsweep::train
