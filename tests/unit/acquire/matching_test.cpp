#include "domsweep/acquire/matching.hpp"

#include "support.hpp"

namespace domsweep::acquire {
namespace {

using testing::ElementsAre;

const Ranking backwards{.rows = {5, 4, 3, 2, 1, 0}, .scores = {6, 5, 4, 3, 2, 1}};

TEST(Matching, EachPickIsTheBestRowOfTheNeediestBin) {
  const Ranking ranking =
      match_shares(backwards, {.shares = {2, 1}, .counts = {1, 2}, .offered = {0, 0, 0, 0, 1, 1}});
  EXPECT_THAT(ranking.rows, ElementsAre(3, 2, 1, 0, 5, 4));
  EXPECT_THAT(ranking.scores, ElementsAre(4, 3, 2, 1, 6, 5));
}

TEST(Matching, ALabelCountsAsItTurnsOutAndNotAsPredicted) {
  Bins bins{.shares = {1, 1}, .counts = {0, 1}, .offered = {0, 0, 0, 1, 1, 1}};
  EXPECT_THAT(match_shares(backwards, bins).rows, ElementsAre(2, 1, 5, 0, 4, 3));
  bins.reveal = [](std::size_t) { return 1; };
  EXPECT_THAT(match_shares(backwards, bins).rows, ElementsAre(2, 1, 0, 5, 4, 3));
}

TEST(Matching, LengthsMergeWhileTheyStayBelowTheShare) {
  const LengthBins bins(std::vector<std::size_t>{1, 2, 3, 3, 3, 3, 3, 4, 7, 9}, 0.25);
  ASSERT_EQ(bins.size(), 4);
  EXPECT_THAT((std::vector{bins.name(0), bins.name(1), bins.name(2), bins.name(3)}),
              ElementsAre("1-2", "3", "4-8", "9+"));
  EXPECT_THAT((std::vector{bins.of(0), bins.of(2), bins.of(3), bins.of(8), bins.of(50)}),
              ElementsAre(0, 0, 1, 2, 3));
}

}  // namespace
}  // namespace domsweep::acquire
