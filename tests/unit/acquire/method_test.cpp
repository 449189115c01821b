#include "domsweep/acquire/method.hpp"

#include <cmath>

#include "domsweep/acquire/folds.hpp"
#include "domsweep/acquire/ranking.hpp"
#include "domsweep/acquire/uncertainty.hpp"
#include "support.hpp"

namespace domsweep::acquire {
namespace {

using testing::ElementsAre;
using testing::FloatNear;
using testing::Pointwise;
using Table = std::vector<std::vector<float>>;

Rows view(const Table& table) { return {table.begin(), table.end()}; }

std::vector<std::int64_t> order_by(std::string_view name, const Evidence& evidence) {
  return rank(method_named(name), evidence).rows;
}

/// How many of the first `budget` rows each source of 100 gives.
std::vector<int> taken(std::string_view name, const Evidence& evidence, std::size_t budget) {
  std::vector<int> counts(evidence.source_sizes.size());
  const auto order = order_by(name, evidence);
  for (const std::int64_t row : std::span(order).first(budget)) ++counts[row / 100];
  return counts;
}

TEST(Uncertainty, OfAHalfAndTwoQuartersInAnyOrderAndAtAnySize) {
  const double ln2 = std::log(2);
  for (const auto& logits : {std::array{ln2, 0.0, 0.0}, std::array{0.0, 0.0, ln2}}) {
    Softmax softmax;
    for (int i = 0; i < 3; ++i) softmax.add(logits[i] + 1000, i);
    EXPECT_EQ(logits[softmax.best()], ln2);
    EXPECT_THAT(softmax.uncertainty(),
                Pointwise(FloatNear(1e-4), {0.5, 1.5 * ln2, -1000 - (2 * ln2), 0.25}));
  }
}

TEST(Uncertainty, TheVariationRatioCountsVotesAgainstTheMode) {
  EXPECT_FLOAT_EQ(variation_ratio(std::vector<std::string>{"a", "b", "c", "b"}), 0.5);
}

TEST(Methods, TheArrowIsTheSortOrderOfThePlainQuantity) {
  const Table uncertainty{{0.9F, 0.2F, -1}, {0.5F, 0.1F, -2}, {0.7F, 0.6F, -3}};
  const Evidence evidence{.source_sizes = {3}, .uncertainty = view(uncertainty)};
  EXPECT_THAT(order_by("conf-asc", evidence), ElementsAre(1, 2, 0));
  EXPECT_THAT(order_by("conf-desc", evidence), ElementsAre(0, 2, 1));
  EXPECT_THAT(order_by("entr-asc", evidence), ElementsAre(1, 0, 2));
  EXPECT_THAT(order_by("entr-desc", evidence), ElementsAre(2, 0, 1));
  EXPECT_THAT(order_by("eng-asc", evidence), ElementsAre(2, 1, 0));
  EXPECT_THAT(order_by("eng-desc", evidence), ElementsAre(0, 1, 2));
}

TEST(Methods, BaldBreaksTiesByMeanEntropyInTheSameDirection) {
  const Table passes{{0, 0.3F}, {0.2F, 0.1F}, {0, 0.2F}};
  const Evidence evidence{.source_sizes = {3}, .disagreement = view(passes)};
  EXPECT_THAT(order_by("bald-asc", evidence), ElementsAre(2, 0, 1));
  EXPECT_THAT(order_by("bald-desc", evidence), ElementsAre(1, 0, 2));
}

TEST(Methods, KnnPicksTheHighestCosineToTheMeanFirst) {
  const Table pool{{-1, 0}, {30, 40}, {1, 0}};
  const Table target{{1, 1}, {1, -1}};
  const Ranking ranking =
      rank(method_named("knn"),
           {.source_sizes = {3}, .pool_embeddings = view(pool), .target_embeddings = view(target)});
  EXPECT_THAT(ranking.rows, ElementsAre(2, 1, 0));
  EXPECT_THAT(ranking.scores, Pointwise(FloatNear(1e-6), {1.0F, 0.6F, -1.0F}));
}

TEST(Methods, RcaEmptiesOneSourceAfterAnotherEvenOnATie) {
  const Evidence evidence{.source_sizes = {100, 100, 100}, .child_scores = {60, 70, 60}};
  EXPECT_THAT(taken("rca", evidence, 100), ElementsAre(0, 100, 0));
  EXPECT_THAT(taken("rca", evidence, 130), testing::UnorderedElementsAre(100, 30, 0));
}

TEST(Methods, RcaSmoothKeepsItsSharesInEveryPrefixAndPassesThemOn) {
  // 60 / 20, 40 / 40 and 0 / 80.
  const Evidence evidence{.source_sizes = {100, 100, 100},
                          .child_scores = {60, 40, 0},
                          .own_score = 80,
                          .dev_size = 100};
  for (int rounds = 1; rounds <= 33; ++rounds)
    EXPECT_THAT(taken("rca-smooth", evidence, 4UL * rounds), ElementsAre(3 * rounds, rounds, 0));
  EXPECT_THAT(taken("rca-smooth", evidence, 210), ElementsAre(100, 100, 10));
}

TEST(Methods, RcaSmoothFloorsTheGapAtOneDevExample) {
  // 90 / 10 and 60 / 20.
  const Evidence evidence{
      .source_sizes = {100, 100}, .child_scores = {90, 60}, .own_score = 80, .dev_size = 10};
  EXPECT_THAT(taken("rca-smooth", evidence, 40), ElementsAre(30, 10));
}

TEST(Uncertainty, AnAnswerInTwoWindowsIsNotItsOwnRunnerUp) {
  Softmax softmax;
  softmax.add(std::log(3), 7);
  softmax.add(std::log(1), 8);
  softmax.add(std::log(4), 7);
  EXPECT_NEAR(softmax.uncertainty()[margin_column], (4 - 1) / 8.0, 1e-6);
}

TEST(Methods, GivenSharesHoldInEveryPrefix) {
  const Evidence evidence{.source_sizes = {100, 100, 100}, .shares = {0.2, 0, 0.8}};
  EXPECT_THAT(taken("shares", evidence, 50), ElementsAre(10, 0, 40));
}

TEST(Methods, DsirSamplesInProportionToTheRatio) {
  // In the target, cats have (10,000 + 5,000) / 20,000 and dogs the rest: 3 to 1.
  Evidence evidence{.source_sizes = {2}, .pool_texts = {"cats", "dogs"}};
  evidence.target_texts.assign(10'000, "cats");
  int cats = 0;
  for (; evidence.seed < 200; ++evidence.seed) cats += order_by("dsir", evidence)[0] == 0 ? 1 : 0;
  EXPECT_NEAR(cats, 150, 18);
}

TEST(Combining, FusionTakesTheMeanPlaceAndTiesShareTheMiddle) {
  const std::array rankings{Ranking{.rows = {0, 1, 2, 3}, .places = {0, 1, 2, 3}},
                            Ranking{.rows = {3, 2, 1, 0}, .places = {0, 1, 1, 1}}};
  const Ranking fused = fuse(rankings, 0);
  EXPECT_THAT(fused.scores, ElementsAre(2, 2.5, 2.5, 3));
  EXPECT_EQ(fused.rows.front(), 0);
  EXPECT_EQ(fused.rows.back(), 2);
}

TEST(Combining, AnAllocationKeepsOneRankingsSourcesAndTheOthersRows) {
  const Ranking outer{.rows = {3, 0, 2, 4, 1}};
  const Ranking inner{.rows = {1, 0, 4, 2, 3}, .scores = {9, 8, 7, 6, 5}};
  const Ranking both = allocate(outer, inner, std::array<std::size_t, 3>{2, 0, 3});
  EXPECT_THAT(both.rows, ElementsAre(4, 1, 2, 3, 0));
  EXPECT_THAT(both.scores, ElementsAre(7, 9, 6, 5, 8));
}

TEST(Methods, TiesBreakBySeedAndNotByPosition) {
  const auto order = [](std::uint64_t seed) {
    return order_by("random", {.source_sizes = {50}, .seed = seed});
  };
  EXPECT_FALSE(std::ranges::is_sorted(order(0)));
  EXPECT_EQ(order(0), order(0));
  EXPECT_NE(order(0), order(1));
}

TEST(Methods, DalEIsUndefinedWithFewerErrorsThanFolds) {
  EXPECT_THROW(order_by("dal-e", {.half_b_errors = {true, true, true, true, false}}), Undefined);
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
