#include "jobs/order/annealing.hpp"

#include <cmath>
#include <map>
#include <set>

#include "domsweep/core/hash.hpp"
#include "support.hpp"

namespace domsweep::jobs {
namespace {

/// As rugged as can be: no prefix says anything of another.
double rugged(Prefix prefix) { return static_cast<double>(digest_of(prefix).low % 10'000) / 100; }

/// Scores only what the chain asks for. Returns the rounds that took.
std::size_t finish(Chain& chain, std::size_t enough, double (*score)(Prefix) = rugged) {
  std::map<Order, double> known;
  const Chain::Scores scores = [&](Prefix prefix) {
    const auto found = known.find({prefix.begin(), prefix.end()});
    return found == known.end() ? std::nullopt : std::optional(found->second);
  };
  std::size_t rounds = 0;
  for (; !chain.is_done(); chain.advance(scores), ++rounds) {
    for (const Order& prefix : chain.wanted(scores, enough)) {
      EXPECT_EQ(std::set(prefix.begin(), prefix.end()).size(), prefix.size());
      EXPECT_TRUE(known.emplace(prefix, score(prefix)).second);
    }
  }
  return rounds;
}

TEST(Annealing, ReachesTheTrueOptimumOfAPoolThatCanBeListed) {
  Order all{0, 1, 2, 3, 4, 5, 6};
  const OrderShape shape{.pool = all.size(), .batch = 2, .rounds = 3};
  double optimum = 0;
  do {
    Order order(all.begin(), all.end() - 1);
    shape.sort_batches(order);
    double sum = 0;
    for (std::size_t round = 0; round <= 3; ++round) sum += rugged(shape.prefix(order, round));
    optimum = std::max(optimum, sum / 4);
  } while (std::ranges::next_permutation(all).found);

  for (const std::uint64_t seed : {0, 1, 2}) {
    Chain chain({shape, 4000, 100, 0.005}, seed);
    finish(chain, 1);
    EXPECT_DOUBLE_EQ(chain.best_quality(), optimum);
  }
}

TEST(Annealing, LookingAheadSavesRoundsAndChangesNoStep) {
  const Annealing settings{{.pool = 40, .batch = 3, .rounds = 4}, 120, 40, 0.1};
  Chain plain(settings, 7);
  Chain eager(settings, 7);
  EXPECT_LT(3 * finish(eager, 64), finish(plain, 1));

  EXPECT_EQ(eager.best_order(), plain.best_order());
  ASSERT_EQ(plain.trace().size(), 161);
  for (std::size_t step = 0; step <= 160; ++step)
    EXPECT_EQ(eager.trace()[step].quality, plain.trace()[step].quality);
}

TEST(Annealing, GreedyStepsStartFromTheBestAndNeverFall) {
  Chain chain({{.pool = 40, .batch = 3, .rounds = 4}, 50, 50, 0}, 0);
  finish(chain, 1);
  EXPECT_LT(chain.trace()[49].quality, chain.trace()[49].best);
  for (const Chain::Mark& mark : std::span(chain.trace()).subspan(50))
    EXPECT_EQ(mark.quality, mark.best);
}

TEST(Annealing, AnOrderThatDivergesIsNeverTheBest) {
  Chain chain({{.pool = 6, .batch = 1, .rounds = 2}, 100, 0, 0}, 0);
  finish(chain, 1, [](Prefix prefix) {
    return std::ranges::any_of(prefix, [](std::size_t row) { return row < 4; }) ? std::nan("") : 50;
  });
  EXPECT_THAT(chain.best_order(), testing::UnorderedElementsAre(4, 5));
}

TEST(Annealing, APoolWithNoRowToSpareStillEnds) {
  for (const std::size_t rounds : {1, 3}) {
    Chain chain({{.pool = 2 * rounds, .batch = 2, .rounds = rounds}, 20, 5, 0.1}, 0);
    finish(chain, 8);
    EXPECT_EQ(chain.steps_taken(), 25);
  }
}

}  // namespace
}  // namespace domsweep::jobs
