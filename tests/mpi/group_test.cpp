// Runs on every rank of a world of 2, and of 3.

#include "domsweep/cluster/group.hpp"

#include <c10/util/Exception.h>

#include "domsweep/cluster/world.hpp"
#include "domsweep/train/fine_tune.hpp"
#include "domsweep/train/inference.hpp"
#include "support.hpp"
#include "train/small_model.hpp"

namespace domsweep::cluster {
namespace {

using train::SmallTask;

const World* world = nullptr;

class GroupTest : public testing::Test {
 protected:
  at::Tensor trained(const train::Compute& compute) const {
    train::TrainingState state{task_.lively_weights()};
    train::fine_tune(*task_.model, state, task_.examples, {1e-4, 3, 5}, 0, compute);
    return state.weights.sub(task_.lively_weights());
  }

  SmallTask task_{11, 90};  // Uneven shares, and a last batch of one.
  train::Compute alone_ = train::on_cpu();
  Group group_{*world, world->size(), alone_.device, 60};
  train::Compute shared_{.team = &group_, .values_per_bucket = 10'000};
};

TEST_F(GroupTest, GradientsMatchOneRanks) {
  EXPECT_LT(train::relative_error(task_.gradients(shared_), task_.gradients(alone_)), 1e-6);
}

TEST_F(GroupTest, TrainingMatchesOneRanksAndLeavesAllMembersAlike) {
  const at::Tensor movement = trained(shared_);
  EXPECT_LT(train::relative_error(movement, trained(alone_)), 0.005);
  const std::string bytes(static_cast<const char*>(movement.const_data_ptr()), movement.nbytes());
  EXPECT_TRUE(world->broadcast(bytes) == bytes);
}

TEST_F(GroupTest, SharedInferenceGivesTheSameBytesEvenForOneText) {
  for (const std::size_t count : {1, 11}) {
    const at::Tensor weights = task_.with_spans().lively_weights();
    EXPECT_EQ(task_.logits(weights, {0, count}, shared_),
              task_.logits(weights, {0, count}, alone_));
  }
}

TEST_F(GroupTest, OneMembersFailureAtAnyPointReachesAllAndSparesTheGroup) {
  const auto fail_on_rank_1 = [] {
    if (world->rank() == 1) throw Error("no luck");
  };
  SmallTask broken(11, 90);
  if (world->rank() == 1) {
    for (auto& text : broken.texts) text.resize(400, 1);  // Past the model's positions.
    broken.examples.sequences.assign(broken.texts.begin(), broken.texts.end());
  }
  const std::vector<std::function<void()>> mishaps{[&] { fail_on_rank_1(), trained(shared_); },
                                                   [&] { trained(shared_), fail_on_rank_1(); },
                                                   [&] { broken.gradients(shared_); }};
  for (const auto& mishap : mishaps) {
    EXPECT_THROW(group_.share(mishap), std::exception);
    EXPECT_NO_THROW(group_.share([&] { task_.gradients(shared_); }));
  }
}

TEST_F(GroupTest, MembersAtDifferentStepsAreRefused) {
  EXPECT_THROW(group_.share([&] { group_.meet(world->rank(), false); }), Error);
}

TEST_F(GroupTest, OneMembersFlagIsEveryones) {
  EXPECT_TRUE(group_.meet(0, world->rank() == 1));
  EXPECT_FALSE(group_.meet(0, false));
}

}  // namespace
}  // namespace domsweep::cluster

int main(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
  const domsweep::cluster::World world;
  domsweep::cluster::world = &world;
  return RUN_ALL_TESTS();
}
