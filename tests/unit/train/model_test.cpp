#include <ATen/Context.h>
#include <ATen/ops/ones.h>
#include <ATen/ops/randn.h>
#include <ATen/ops/zeros_like.h>

#include <gmock/gmock.h>

#include "domsweep/nn/mean_classifier.hpp"
#include "domsweep/train/inference.hpp"
#include "property.hpp"
#include "small_model.hpp"
#include "support.hpp"

namespace domsweep::train {
namespace {

void expect_true_slopes(const SmallTask& task) {
  const at::Tensor weights = task.lively_weights();
  const at::Tensor gradients = task.gradients(on_cpu());
  const auto loss_at = [&](const at::Tensor& moved) {
    return task.gradients(on_cpu(), moved)[-1].item<double>();
  };

  for (const auto& entry : task.model->layout().entries()) {
    const at::Tensor gradient = entry.slot.in(gradients);
    const auto slope = gradient.norm().item<double>();
    if (slope < 1e-5) continue;  // A softmax cancels some biases.
    constexpr double distance = 0.003;
    const at::Tensor nudge = at::zeros_like(weights);
    entry.slot.in(nudge).add_(gradient, distance / slope);
    const double rise = loss_at(weights.add(nudge)) - loss_at(weights.sub(nudge));
    EXPECT_NEAR(rise / (2 * distance), slope, (0.02 * slope) + 3e-4) << entry.name;
  }
}

TEST(MeanClassifier, IsTheSameFunctionAsAClassifierOfTransformers) {
  for (nn::EncoderConfig& config : small_configs()) {
    SCOPED_TRACE(config.traits().model_type);
    SmallTask task(5, 40);
    const auto by_mean = std::make_shared<nn::MeanClassifier>(config, 3);
    task.model = by_mean;
    const at::Tensor weights = task.lively_weights();
    const Matrix expected = task.logits(weights, {0, 5}, on_cpu());

    task.model = std::make_shared<nn::Classifier>(by_mean->classifier_config(), 3);
    const at::Tensor converted = nn::zeroed_buffer(task.model->layout().size());
    const auto tensors = by_mean->as_classifier(weights);
    for (const auto& entry : task.model->layout().entries())
      entry.slot.in(converted).copy_(tensors.at(entry.name));
    EXPECT_THAT(task.logits(converted, {0, 5}, on_cpu()).values,
                testing::Pointwise(testing::FloatNear(1e-4), expected.values));
  }
}

TEST(Gradients, MatchFiniteDifferencesWithDropoutOnInEveryArchitectureAndHead) {
  for (nn::EncoderConfig& config : small_configs()) {
    SCOPED_TRACE(config.traits().model_type);
    config.set_dropout(0.1F);
    SmallTask task(5, 40);
    task.model = std::make_shared<nn::Classifier>(config, 3);
    expect_true_slopes(task);
    task.model = std::make_shared<nn::MeanClassifier>(config, 3);
    expect_true_slopes(task);
    task.model = std::make_shared<nn::Classifier>(config, 3, nn::Loss::sigmoid);
    for (std::vector<float>& targets : task.examples.targets) targets[2] = -0.5;
    expect_true_slopes(task);
    expect_true_slopes(task.with_spans(config));
  }
}

TEST(Gradients, DoNotDependOnThePasses) {
  const SmallTask task(30, 100);
  Compute one_by_one = on_cpu();
  one_by_one.device.tokens_per_pass = 1;
  EXPECT_LT(relative_error(task.gradients(one_by_one), task.gradients(on_cpu())), 1e-5);
}

TEST(Gradients, DoNotDependOnTheThreads) {
  SmallTask task(30, 100);
  for (const nn::EncoderConfig& config : small_configs()) {
    task.model = std::make_shared<nn::Classifier>(config, 3);
    const at::Tensor on_one = task.gradients(on_cpu());
    EXPECT_TRUE(task.gradients({nn::open_cpu(3)}).equal(on_one)) << config.traits().model_type;
  }
}

TEST(Logits, DoNotDependOnTheOtherTextsOfABatch) {
  EXPECT_TRUE(rc::check([] {
    const SmallTask task(any_between(1, 6), any_between(2, 70), any_between(0, 1000));
    const at::Tensor weights = task.lively_weights();
    const std::size_t row = any_between(0, task.all.size() - 1);
    RC_ASSERT(std::ranges::equal(task.logits(weights, {0, task.all.size()}, on_cpu()).row(row),
                                 task.logits(weights, {row, 1}, on_cpu()).values));
  }));
}

TEST(Layout, StoresParametersInTheOrderOfFormatOne) {
  const nn::Layout layout = nn::Classifier(small_config, 3).layout();
  std::map<std::string, nn::Layout::Entry> entries;
  for (const auto& entry : layout.entries()) entries.emplace(entry.name, entry);
  const at::Tensor weights = nn::initial_weights(layout, nullptr, 0);
  const std::vector<float> stored = layout.to_stored(weights);
  EXPECT_TRUE(layout.from_stored(stored).equal(weights));

  // The query's 42 x 42 weights and its bias come first, each padded to 16 values.
  const std::string prefix = "encoder.layer.1.attention.self.";
  const auto& key = entries.at(prefix + "key.weight").slot;
  const std::int64_t query = entries.at(prefix + "query.weight").slot.offset;
  EXPECT_EQ(key.offset, query + 1764);
  EXPECT_EQ(stored[query + 1776 + 48], key.in(weights)[0][0].item<float>());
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
    const at::Tensor left = factor(size(any_between(0, 4) == 0 ? 800 : 40), size(900));
    const at::Tensor right = factor(left.size(1), size(900));
    const at::Tensor bias = any_between(0, 1) == 0 ? at::randn({right.size(1)}) : at::Tensor();
    const auto way = static_cast<nn::CpuProducts>(any_between(0, 2));
    const bool bf16 = way == nn::CpuProducts::onednn ||
                      (way == nn::CpuProducts::bf16 && way <= nn::best_cpu_products());
    const auto rounded = [&](const at::Tensor& matrix) {
      return bf16 ? matrix.to(at::kBFloat16).to(at::kFloat) : matrix;
    };
    const at::Tensor expected = rounded(left).mm(rounded(right));
    const auto product = [&](int threads) {
      nn::open_cpu(threads, way);
      at::Tensor result = left.new_empty({left.size(0), right.size(1)});
      nn::ops::on(result).multiply(result, left, right, bias);
      return result;
    };
    const at::Tensor found = bias.defined() ? product(1).sub(bias) : product(1);
    // oneDNN is allowed bf16, and chooses for itself.
    RC_ASSERT(found.allclose(expected, 1e-4, 2e-4) ||
              (way == nn::CpuProducts::onednn && found.allclose(left.mm(right), 1e-4, 2e-4)));
    RC_ASSERT(product(3).equal(product(1)));
  }));
  nn::open_cpu(1);
}

TEST(Dropout, DropsItsShareKeepsTheMeanAndDiffersBySite) {
  on_cpu();
  const SmallTask task(20, 200);
  const auto shape = nn::BatchShape::of(task.examples.sequences);
  const nn::Batch batch(nn::Batch::pack(task.examples.sequences, shape, task.all), shape);
  const auto mask_at = [&](std::uint32_t site) {
    at::Tensor values = at::ones({shape.tokens, 101});
    nn::ops::on(values).apply_dropout(values, batch.all_tokens.dropout(site, 0.1F));
    return values;
  };
  const auto share_of_zeros = [](const at::Tensor& values) {
    return values.eq(0).to(at::kFloat).mean().item<double>();
  };
  EXPECT_NEAR(share_of_zeros(mask_at(0)), 0.1, 0.003);
  EXPECT_NEAR(mask_at(0).mean().item<double>(), 1, 0.003);
  EXPECT_NEAR(share_of_zeros(mask_at(0).add(mask_at(1))), 0.01, 0.001);
}

}  // namespace
}  // namespace domsweep::train
