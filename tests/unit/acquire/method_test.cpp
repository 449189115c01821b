#include "domsweep/acquire/method.hpp"

#include <cmath>

#include "domsweep/acquire/scores.hpp"
#include "support.hpp"

namespace domsweep::acquire {
namespace {

using testing::ElementsAre;
using testing::FloatNear;
using testing::Pointwise;

TEST(Methods, ConfAscPicksTheLeastConfidentFirst) {
  const Ranking ranking =
      rank(method_named("conf-asc"),
           {.pool_size = 3, .pool_logits = {2, {0, std::log(9.0F), 500, 500, std::log(3.0F), 0}}});
  EXPECT_THAT(ranking.rows, ElementsAre(1, 2, 0));
  EXPECT_THAT(ranking.scores, Pointwise(FloatNear(1e-6), {0.5F, 0.75F, 0.9F}));
}

TEST(Methods, KnnPicksTheHighestCosineToTheMeanFirst) {
  const Ranking ranking = rank(method_named("knn"), {.pool_size = 3,
                                                     .pool_embeddings = {2, {-1, 0, 30, 40, 1, 0}},
                                                     .target_embeddings = {2, {1, 1, 1, -1}}});
  EXPECT_THAT(ranking.rows, ElementsAre(2, 1, 0));
  EXPECT_THAT(ranking.scores, Pointwise(FloatNear(1e-6), {1.0F, 0.6F, -1.0F}));
}

TEST(Methods, TiesBreakBySeedAndNotByPosition) {
  const auto order = [](std::uint64_t seed) {
    return rank(method_named("conf-asc"),
                {.pool_size = 50, .seed = seed, .pool_logits = {2, std::vector<float>(100)}})
        .rows;
  };
  EXPECT_FALSE(std::ranges::is_sorted(order(0)));
  EXPECT_EQ(order(0), order(0));
  EXPECT_NE(order(0), order(1));
}

TEST(Methods, DalEIsUndefinedWithFewerErrorsThanFolds) {
  EXPECT_THROW(rank(method_named("dal-e"), {.half_b_errors = {true, true, true, true, false}}),
               Undefined);
}

TEST(Methods, FoldsShareEachClassEvenly) {
  std::vector<bool> positive(100);
  std::fill_n(positive.begin(), 10, true);
  const std::vector<int> folds = stratified_folds(positive, 3);
  for (int fold = 0; fold < discriminator_folds; ++fold) {
    EXPECT_EQ(std::count(folds.begin(), folds.begin() + 10, fold), 2);
    EXPECT_EQ(std::count(folds.begin() + 10, folds.end(), fold), 18);
  }
}

}  // namespace
}  // namespace domsweep::acquire
