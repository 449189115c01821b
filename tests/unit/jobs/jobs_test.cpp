#include <numeric>
#include <set>

#include "jobs/operations/ranking.hpp"
#include "jobs/outputs/table.hpp"
#include "jobs/planning/mixtures.hpp"
#include "property.hpp"

namespace domsweep::jobs {
namespace {

TEST(Mixtures, NumberAsInThePaper) {
  EXPECT_EQ(count_mixtures(7, 4), 210);
  EXPECT_EQ(count_mixtures(5, 4), 70);
  EXPECT_EQ(count_mixtures(15, 14), 40'116'600);
}

TEST(Mixtures, AreEveryWayToSpendTheBudget) {
  EXPECT_TRUE(rc::check([] {
    const std::size_t sources = any_between(1, 5);
    const std::size_t steps = any_between(1, 5);
    const std::vector<Mixture> all = list_mixtures(sources, steps, 10);
    RC_ASSERT(static_cast<double>(all.size()) == count_mixtures(sources, steps));
    RC_ASSERT(std::set(all.begin(), all.end()).size() == all.size());
    for (const Mixture& mixture : all) {
      RC_ASSERT(std::reduce(mixture.begin(), mixture.end()) == steps * 10);
    }
  }));
}

TEST(DomainsOrExamples, KeepsEachSourcesCountAndVariesItsRows) {
  const Rank::Result ranking(std::make_shared<store::Record>(
      store::Record{{"source", store::Integers{0, 1, 0, 2, 1, 0, 0, 1}},
                    {"position", store::Integers{0, 1, 2, 3, 4, 5, 6, 7}}}));
  const auto places = [&](WithinSource within, std::size_t seed = 0) {
    std::set<std::size_t> found;
    std::vector<int> counts(3);
    for (const Pick& pick : ranking.pick(3, within, seed)) {
      found.insert(pick.position);
      ++counts[pick.source];
    }
    EXPECT_EQ(counts, (std::vector{2, 1, 0}));
    return found;
  };
  EXPECT_EQ(places(WithinSource::best), (std::set<std::size_t>{0, 1, 2}));
  EXPECT_EQ(places(WithinSource::worst), (std::set<std::size_t>{5, 6, 7}));
  std::set<std::set<std::size_t>> draws;
  for (std::size_t seed = 0; seed < 300; ++seed) draws.insert(places(WithinSource::random, seed));
  EXPECT_EQ(draws.size(), 6 * 3);
}

TEST(Table, TextStaysTextInASpreadsheetAndNumbersStayNumbers) {
  Table table({"name", "value"});
  table.add({"=1+1", -1.5});
  table.add({" @sum", std::int64_t{-2}});
  table.add({"a;\"b\"", std::nan("")});
  EXPECT_EQ(table.to_csv(), "name,value\n'=1+1,-1.5\n' @sum,-2\n\"a;\"\"b\"\"\",\n");
}

}  // namespace
}  // namespace domsweep::jobs
