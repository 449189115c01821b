#include "domsweep/cluster/placement.hpp"

#include "support.hpp"

namespace domsweep::cluster {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

std::vector<int> gpus_of_four_ranks(int visible) {
  return {choose_gpu(0, visible), choose_gpu(1, visible), choose_gpu(2, visible),
          choose_gpu(3, visible)};
}

TEST(Placement, RanksThatSeeAllGpusTakeOneEach) {
  EXPECT_THAT(gpus_of_four_ranks(4), ElementsAre(0, 1, 2, 3));
}

TEST(Placement, RanksThatSeeOneGpuTakeIt) {
  EXPECT_THAT(gpus_of_four_ranks(1), ElementsAre(0, 0, 0, 0));
}

TEST(Placement, MoreRanksThanGpusShareEvenly) {
  EXPECT_THAT(gpus_of_four_ranks(2), ElementsAre(0, 1, 0, 1));
}

TEST(Placement, NoGpuIsAnError) {
  EXPECT_THAT(refusal([] { choose_gpu(0, 0); }), HasSubstr("--device cuda"));
}

TEST(Placement, RanksOfSharedTrialsNeedTheirOwnGpus) {
  EXPECT_NO_THROW(require_own_gpus(std::vector<std::string>{"a", "b"}));
  EXPECT_THAT(refusal([] { require_own_gpus(std::vector<std::string>{"a", "b", "a"}); }),
              HasSubstr("ranks 0 and 2 share a GPU"));
}

}  // namespace
}  // namespace domsweep::cluster
