#include <set>

#include "device/simulated_gpu.hpp"
#include "domsweep/train/fine_tune.hpp"
#include "property.hpp"
#include "small_model.hpp"

namespace domsweep::train {
namespace {

TEST(GpuKernels, DrawTheCpusDropoutAndGiveItsGradients) {
  const SmallTask task(6, 70);
  const at::Tensor expected = task.gradients(on_cpu());
  EXPECT_LT(relative_error(task.gradients({simulated::open_gpu<float>()}), expected), 1e-5);
  EXPECT_LT(relative_error(task.gradients({simulated::open_gpu<at::BFloat16>()}), expected), 0.1);
}

TEST(Buckets, FillersAddNothingToTheSpanLoss) {
  SmallTask task(6, 70);
  const at::Tensor expected = task.with_spans().gradients(on_cpu());
  EXPECT_LT(relative_error(task.gradients({simulated::open_gpu<float>()}), expected), 1e-5);
}

TEST(GpuKernels, ShareTheColumnsAmongLanes) {
  const SmallTask task(3, 9);
  const at::Tensor expected = task.gradients(on_cpu());
  const Compute three_lanes{simulated::open_gpu<float, simulated::ThreeLanes>()};
  EXPECT_LT(relative_error(task.gradients(three_lanes), expected), 1e-5);
}

TEST(Buckets, ReplayedStepsTrainAsTheCpuDoes) {
  const SmallTask task(40, 60);
  const auto movement = [&](const Compute& compute) {
    TrainingState state{task.lively_weights()};
    fine_tune(*task.model, state, task.examples, {1e-4, 2, 4}, 0, compute);
    return state.weights.sub(task.lively_weights());
  };
  const at::Tensor expected = movement(on_cpu());
  EXPECT_LT(relative_error(movement({simulated::open_gpu<float>()}), expected), 0.01);
  EXPECT_GT(simulated::Recorder::recordings, 0);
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
