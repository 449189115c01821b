#include <c10/core/CPUAllocator.h>

#include <future>

#include "domsweep/train/fine_tune.hpp"
#include "domsweep/train/inference.hpp"
#include "domsweep/train/watchdog.hpp"
#include "property.hpp"
#include "small_model.hpp"
#include "support.hpp"

namespace domsweep::train {
namespace {

/// While it lives, tensors that would take its total past the limit run out of memory, as on a GPU.
class SmallMemory final : public c10::Allocator {
 public:
  explicit SmallMemory(std::size_t bytes) {
    free_bytes = bytes;
    c10::SetCPUAllocator(this);
  }
  ~SmallMemory() override { c10::SetCPUAllocator(c10::GetDefaultCPUAllocator()); }

  c10::DataPtr allocate(std::size_t bytes) override {
    refusals += bytes > free_bytes ? 1 : 0;
    TORCH_CHECK_WITH(OutOfMemoryError, bytes <= free_bytes, "out of memory");
    free_bytes -= bytes;
    auto* block = new Block{c10::GetDefaultCPUAllocator()->allocate(bytes), bytes};
    return {block->data.get(), block, release, at::kCPU};
  }
  void copy_data(void* to, const void* from, std::size_t count) const override {
    default_copy_data(to, from, count);
  }

  int refusals = 0;

 private:
  struct Block {
    c10::DataPtr data;
    std::size_t bytes;
  };
  static void release(void* block) {
    free_bytes += std::unique_ptr<Block>(static_cast<Block*>(block))->bytes;
  }

  static inline std::size_t free_bytes = 0;
};

TEST(FineTune, LearnsAndRepeatsItselfForOneSeedAlone) {
  const SmallTask task(60, 6);
  const auto trained = [&](std::uint64_t seed) {
    TrainingState state{nn::initial_weights(task.model->layout(), nullptr, 0)};
    fine_tune(*task.model, state, task.examples, {3e-3, 30, 7}, seed, on_cpu());
    EXPECT_LT(state.epoch_loss, 0.2);
    return state.weights;
  };
  EXPECT_TRUE(trained(1).equal(trained(1)));
  EXPECT_FALSE(trained(1).equal(trained(2)));
}

TEST(FineTune, StopsWhenTheNumbersAreNoLongerFinite) {
  const SmallTask task(10, 6);
  TrainingState state{task.lively_weights()};
  EXPECT_THROW(fine_tune(*task.model, state, task.examples, {1e30, 5, 5}, 0, on_cpu()), Diverged);
}

TEST(FineTune, GivesTheSameBytesWhereverItIsStoppedAndResumed) {
  struct Impatient final : Team {
    std::size_t meetings_left = 0;
    bool meet(std::int64_t /*step*/, bool flag) override {
      if (meetings_left-- == 0) throw Stopped();
      return flag;
    }
  };
  const SmallTask task(11, 6);
  const Schedule schedule{.learning_rate = 1e-2, .epochs = 3, .examples_per_step = 3};
  TrainingState whole{task.lively_weights()};
  fine_tune(*task.model, whole, task.examples, schedule, 0, on_cpu());

  for (std::size_t meetings = 0; meetings < 24; ++meetings) {
    Impatient team;
    team.meetings_left = meetings;
    TrainingState state{task.lively_weights()};
    EXPECT_THROW(fine_tune(*task.model, state, task.examples, schedule, 0, {.team = &team}),
                 Stopped);
    fine_tune(*task.model, state, task.examples, schedule, 0, on_cpu());
    EXPECT_TRUE(state.weights.equal(whole.weights)) << meetings;
    EXPECT_EQ(state.epoch_loss, whole.epoch_loss);
  }
}

TEST(OutOfMemory, SplitsTheBatchAndKeepsTheStep) {
  const SmallTask task(30, 100);
  const at::Tensor expected = task.gradients(on_cpu());
  for (std::size_t bytes = 3'000'000; bytes < 6'000'000; bytes += 250'000) {
    const SmallMemory memory(bytes);
    EXPECT_LT(relative_error(task.gradients(on_cpu()), expected), 1e-5);
    EXPECT_GT(memory.refusals, 0);
  }
}

TEST(OutOfMemory, SplitsInferenceAndFailsOnlyForOneTextAlone) {
  const SmallTask task(30, 100);
  const auto logits = [&, weights = task.lively_weights()] {
    return task.logits(weights, {0, 30}, on_cpu());
  };
  const Matrix expected = logits();
  {
    const SmallMemory memory(1'000'000);
    EXPECT_EQ(logits(), expected);
    EXPECT_GT(memory.refusals, 0);
  }
  const SmallMemory memory(20'000);
  EXPECT_THAT(logits,
              testing::ThrowsMessage<Error>(testing::HasSubstr("out of memory on one text")));
}

TEST(Sharding, CoversEverySequenceOnceAndBalancesTheTokens) {
  EXPECT_TRUE(rc::check([] {
    constexpr std::int64_t longest = 300;
    const SmallTask task(any_between(1, 60), longest, any_between(0, 1000));
    const std::span<const Tokens> all = task.examples.sequences;
    const std::size_t parts = any_between(1, 9);
    const std::int64_t fair_share =
        nn::BatchShape::of(all).tokens / static_cast<std::int64_t>(parts);
    std::size_t next = 0;
    for (const Slice& slice : cut_by_tokens(all, parts)) {
      RC_ASSERT(slice.count == 0U || slice.first == next);
      RC_ASSERT(std::abs(nn::BatchShape::of(slice.of(all)).tokens - fair_share) <= longest + 1);
      next += slice.count;
    }
    RC_ASSERT(next == all.size());
  }));
}

/// Keeps a copy of each bucket as it was when its sum started.
struct Onlooker final : Team {
  std::size_t rank() const override { return member; }
  std::size_t size() const override { return 3; }
  void start(const at::Tensor& values) override { buckets.emplace_back(values, values.clone()); }
  void finish() override {
    for (const auto& [bucket, as_sent] : buckets) EXPECT_TRUE(bucket.equal(as_sent));
  }

  std::size_t member = 0;
  std::vector<std::pair<at::Tensor, at::Tensor>> buckets;
};

TEST(Sharding, BucketsAreFinalWhenSentAndSumToTheWholeGradient) {
  for (const std::size_t texts : {2, 7}) {
    const SmallTask task(texts, 60);
    const at::Tensor whole = task.gradients(on_cpu());
    const at::Tensor sum = whole.new_zeros(whole.sizes());
    for (std::size_t member = 0; member < 3; ++member) {
      Onlooker team;
      team.member = member;
      sum.add_(task.gradients(
          {.device = {.tokens_per_pass = 50}, .team = &team, .values_per_bucket = 1000}));
      std::int64_t unsent = whole.numel();
      for (const auto& [bucket, as_sent] : team.buckets)
        EXPECT_EQ(bucket.storage_offset(), unsent -= bucket.numel());
      EXPECT_EQ(unsent, 0);
    }
    EXPECT_LT(relative_error(sum, whole), 1e-5);
  }
}

TEST(Sharding, SumsStartBeforeTheBackwardPassEnds) {
  struct Early final : Team {
    std::size_t size() const override { return 2; }
    void start(const at::Tensor& values) override {
      words_done.push_back(values.as_strided({50L * 42}, {1}, 0).any().item<bool>());
    }
    std::vector<bool> words_done;
  } team;
  SmallTask(8, 20).gradients(
      {.device = on_cpu().device, .team = &team, .values_per_bucket = 10'000});
  EXPECT_THAT(team.words_done,
              testing::ElementsAre(false, false, false, false, false, false, true, true));
}

TEST(Watchdog, GivesUpOnWorkThatNeverEndsOrFails) {
  const auto verdict_on = [](const std::function<bool()>& is_done) {
    std::promise<std::string> reason;
    Watchdog watchdog({0.05, [&](const std::string& given) { reason.set_value(given); }});
    watchdog.expect([] { return true; });
    watchdog.expect(is_done);
    return reason.get_future().get();
  };
  EXPECT_THAT(verdict_on([] { return false; }), testing::HasSubstr("has not answered for 0.05 s"));
  EXPECT_EQ(verdict_on([]() -> bool { throw Error("link down"); }), "link down");
}

}  // namespace
}  // namespace domsweep::train
