#include <ATen/ops/scalar_tensor.h>

#include <set>

#include "device/simulated_gpu.hpp"
#include "device/traffic.hpp"
#include "property.hpp"
#include "small_model.hpp"
#include "support.hpp"

namespace domsweep::train {
namespace {

using simulated::Fault;
using simulated::gpu_of;
using simulated::open_gpu;

TEST(GpuKernels, DrawTheCpusDropoutAndGiveItsGradients) {
  const SmallTask task(6, 150);
  const at::Tensor expected = task.gradients(on_cpu());
  EXPECT_LT(relative_error(task.gradients({open_gpu(at::kFloat)}), expected), 1e-5);
  EXPECT_LT(relative_error(task.gradients({open_gpu(at::kHalf)}), expected), 0.005);
  EXPECT_LT(relative_error(task.gradients({open_gpu(at::kBFloat16)}), expected), 0.04);
}

TEST(GpuKernels, GiveTheCpusGradientsInAnyShape) {
  EXPECT_TRUE(rc::check([] {
    nn::EncoderConfig config = small_config;
    config.heads = static_cast<std::int64_t>(any_between(1, 2));
    config.width = config.heads * std::array{5, 8, 32, 40, 100}[any_between(0, 4)];
    config.inner_width = static_cast<std::int64_t>(4 * any_between(1, 6));
    SmallTask task(any_between(1, 3), any_between(2, 70), any_between(0, 1000));
    const at::Tensor expected = task.with_spans(config).gradients(on_cpu());
    RC_ASSERT(relative_error(task.gradients({open_gpu(at::kFloat)}), expected) < 1e-3);
  }));
}

TEST(GpuKernels, ShareTheWorkAmongWholeWarpsAndTensorCores) {
  // By single values, and by packs with each width of attention kernel.
  for (const auto& [width, heads] : {std::pair(10, 2), {64, 2}, {64, 1}, {136, 2}}) {
    nn::EncoderConfig config = small_config;
    config.width = config.inner_width = width;
    config.heads = heads;
    SmallTask task(3, 140, 1);
    ASSERT_GT(nn::BatchShape::of(task.examples.sequences).longest, 64);
    task.model = std::make_shared<nn::Classifier>(config, 3);
    const auto moments = [&](const nn::Device& device) {
      TrainingState state{task.lively_weights()};
      Trainer(*task.model, state, task.examples, 0, {device}, 0.01).step(task.all, 1e-3);
      return state.first_moments;
    };
    const at::Tensor expected = moments(on_cpu().device);
    for (const auto& [precision, tolerance] : {std::pair(at::kFloat, 1e-4), {at::kHalf, 0.02}}) {
      const auto gpu = std::make_shared<simulated::Gpu>(simulated::Settings{.whole_warps = true});
      EXPECT_LT(relative_error(moments(gpu->open(precision, {.graphs = false})), expected),
                tolerance)
          << width;
    }
  }
}

TEST(GpuKernels, AddPassAfterPassWithoutRounding) {
  const SmallTask task(40, 20);
  Compute compute{open_gpu(at::kBFloat16)};
  const at::Tensor at_once = task.gradients(compute);
  compute.device.tokens_per_pass = 1;
  // A weight gradient rounded to bf16 would be off by 2e-3.
  EXPECT_LT(relative_error(task.gradients(compute), at_once), 5e-4);
}

TEST(GpuKernels, KeepLayerNormInFp32) {
  const SmallTask task(4, 20);
  const Compute compute{open_gpu(at::kBFloat16)};
  const at::Tensor weights = task.lively_weights();
  const Matrix before = task.logits(weights, {0, 4}, compute);
  for (const auto& entry : task.model->layout().entries()) {
    if (entry.start == nn::Layout::Start::ones)
      entry.slot.in(weights).add_(1e-3);  // bf16 loses it.
  }
  EXPECT_NE(task.logits(weights, {0, 4}, compute), before);
}

TEST(GpuKernels, GiveEveryTextTheSameMasksInSampledPasses) {
  const SmallTask task(5, 90);
  const std::array<std::uint64_t, 2> seeds{1, 2};
  const std::span<const Tokens> all = task.examples.sequences;
  const Compute compute{open_gpu(at::kBFloat16)};
  const Matrix together = sample_logits(*task.model, task.lively_weights(), all, compute, seeds);
  const Matrix alone =
      sample_logits(*task.model, task.lively_weights(), all.last(1), compute, seeds);
  EXPECT_THAT(alone.values, testing::Pointwise(testing::FloatNear(0.01), together.row(4)));
}

TEST(GpuKernels, Take21LaunchesALayerAndSkipWordsThatNoBatchHeld) {
  const auto traffic = [](std::int64_t layers, std::int64_t vocabulary) {
    nn::EncoderConfig config = small_config;
    config.layers = layers;
    config.vocabulary = vocabulary;
    SmallTask task(4, 20);
    task.model = std::make_shared<nn::Classifier>(config, 3);
    TrainingState state{task.lively_weights()};
    Trainer trainer(*task.model, state, task.examples, 0, {open_gpu(at::kBFloat16)});
    return simulated::Traffic::of([&] { trainer.step(task.all, 1e-3); });
  };
  EXPECT_EQ(traffic(3, 50).launches - traffic(2, 50).launches, 21);
  EXPECT_LT(traffic(2, 5000).bytes,
            traffic(2, 50).bytes + 10'000);  // Updating all takes 7 MB more.
}

TEST(Buckets, ReplayedStepsTrainAsTheCpuDoesInOnePassOrSeveral) {
  const SmallTask task(40, 60);
  const at::Tensor expected = task.movement(on_cpu());
  for (const std::size_t tokens_per_pass : {16384, 50}) {
    Compute compute{open_gpu(at::kFloat)};
    compute.device.tokens_per_pass = tokens_per_pass;
    EXPECT_LT(relative_error(task.movement(compute), expected), 0.01);
    EXPECT_GT(gpu_of(compute.device).recordings, 0);
  }
}

TEST(Graphs, ThatFindNoMemoryAreGivenUpBeforeAnyPassIsSplit) {
  const SmallTask task(40, 60);
  const Compute roomy{open_gpu(at::kFloat)};
  const at::Tensor expected = task.movement(roomy);
  const Compute tight{open_gpu(at::kFloat, {Fault::no_memory_for_graphs})};
  EXPECT_LT(relative_error(task.movement(tight), expected), 0.01);
  EXPECT_EQ(gpu_of(tight.device).attentions, gpu_of(roomy.device).attentions);
}

TEST(Graphs, ThatFailOtherwiseAreTheDevicesFaultAndKeepTheFirstError) {
  EXPECT_THAT(
      [] { SmallTask(40, 60).movement({open_gpu(at::kFloat, {Fault::failed_capture})}); },
      testing::ThrowsMessage<DeviceFault>(testing::HasSubstr("not permitted when capturing")));
}

TEST(KeptRunners, RecordNothingAgainAndLeakNothingIntoTheNextTrial) {
  const SmallTask task(40, 60);
  Compute compute{open_gpu(at::kBFloat16)};
  compute.kept_runners = std::make_shared<KeptRunners>(task.model);
  TrainingState first{task.lively_weights()};
  fine_tune(*task.model, first, task.examples, {1e-2, 2, 4}, 1, compute);
  const at::Tensor first_weights = first.weights.clone();
  task.movement(compute);
  const int recordings = gpu_of(compute.device).recordings;

  const at::Tensor again = task.movement(compute);
  EXPECT_EQ(gpu_of(compute.device).recordings, recordings);
  EXPECT_TRUE(again.equal(task.movement({compute.device})));
  EXPECT_TRUE(first.weights.equal(first_weights));
}

TEST(KeptRunners, ResumeAStoppedTrial) {
  struct Impatient final : Team {
    int meetings_left = 11;
    bool meet(std::int64_t /*step*/, bool flag) override {
      if (meetings_left-- == 0) throw Stopped();
      return flag;
    }
  } team;
  const SmallTask task(40, 20);
  const Compute compute{.device = open_gpu(at::kFloat),
                        .team = &team,
                        .kept_runners = std::make_shared<KeptRunners>(task.model)};
  TrainingState state{task.lively_weights()};
  EXPECT_THROW(fine_tune(*task.model, state, task.examples, {1e-4, 2, 4}, 0, compute), Stopped);
  fine_tune(*task.model, state, task.examples, {1e-4, 2, 4}, 0, compute);
  const at::Tensor undisturbed = task.movement({compute.device});
  EXPECT_LT(relative_error(state.weights.sub(task.lively_weights()), undisturbed), 1e-3);
}

TEST(Fp16, KeepsGradientsThatWouldUnderflowAndRedoesStepsThatOverflow) {
  for (const float weight : {1e-7F, 1e3F}) {
    SmallTask task(6, 20);
    for (std::vector<float>& targets : task.examples.targets) {
      for (float& target : targets) target *= weight;
    }
    const at::Tensor expected = task.gradients(on_cpu()).slice(0, 0, 50L * 42);  // The words'.
    const Compute compute{open_gpu(at::kHalf)};
    EXPECT_LT(relative_error(task.gradients(compute).slice(0, 0, 50L * 42), expected), 0.02);
    EXPECT_EQ(gpu_of(compute.device).attentions > small_config.layers, weight > 1);
  }
}

TEST(Fp16, TrainsAsTheCpuDoesAndStillDiverges) {
  const SmallTask task(40, 60);
  const at::Tensor expected = task.movement(on_cpu());
  EXPECT_LT(relative_error(task.movement({open_gpu(at::kHalf)}), expected), 0.06);
  TrainingState state{task.lively_weights()};
  EXPECT_THROW(fine_tune(*task.model, state, task.examples, {1e30, 1, 8}, 0, {open_gpu(at::kHalf)}),
               Diverged);
}

TEST(Fp16, RaisesItsScaleAgainAfterCleanSteps) {
  LossScale scale(at::kHalf);
  const float first = scale.value();
  EXPECT_TRUE(scale.back_off(at::scalar_tensor(INFINITY)));
  for (int step = 0; step < 200; ++step) scale.begin_step();
  EXPECT_EQ(scale.value(), first / 2);
  scale.begin_step();
  EXPECT_EQ(scale.value(), first);
}

TEST(Buckets, AreFilledByFillersThatAreNeitherEmptyNorTooLong) {
  EXPECT_TRUE(rc::check([] {
    const SmallTask task(any_between(1, 200), any_between(2, 300), any_between(0, 1000));
    const nn::BatchShape shape = nn::BatchShape::of(task.examples.sequences).bucket();
    const nn::Batch batch(nn::Batch::pack(task.examples.sequences, shape), shape);
    const at::Tensor lengths = batch.all_tokens.spans.offsets.diff();
    RC_ASSERT(lengths.sum().item<std::int64_t>() == shape.tokens);
    RC_ASSERT(lengths.min().item<int>() >= 1);
    RC_ASSERT(lengths.max().item<int>() <= shape.longest);
  }));
}

TEST(Buckets, AreFewAndWasteLittleForThePapersBatches) {
  std::set<nn::BatchShape> buckets;
  for (std::int64_t tokens = 1024; tokens <= 20L * 128; ++tokens) {
    const nn::BatchShape bucket = nn::BatchShape{tokens, 20, 128}.bucket();
    EXPECT_LT(bucket.tokens, tokens + (tokens / 7));
    buckets.insert(bucket);
  }
  EXPECT_LE(buckets.size(), 12);
}

}  // namespace
}  // namespace domsweep::train
