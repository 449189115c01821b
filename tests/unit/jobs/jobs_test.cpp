#include <numeric>
#include <set>

#include "jobs/mixtures.hpp"
#include "jobs/table.hpp"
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

TEST(Table, TextStaysTextInASpreadsheetAndNumbersStayNumbers) {
  Table table({"name", "value"});
  table.add({"=1+1", -1.5});
  table.add({" @sum", std::int64_t{-2}});
  table.add({"a;\"b\"", std::nan("")});
  EXPECT_EQ(table.to_csv(), "name,value\n'=1+1,-1.5\n' @sum,-2\n\"a;\"\"b\"\"\",\n");
}

}  // namespace
}  // namespace domsweep::jobs
