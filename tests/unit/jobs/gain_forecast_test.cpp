#include "jobs/analyses/gain_forecast.hpp"

#include <gmock/gmock.h>

namespace domsweep::jobs {
namespace {

using Labels = std::vector<std::int64_t>;
using testing::HasSubstr;

Labels evenly(std::size_t rows, std::int64_t classes) {
  Labels labels(rows);
  for (std::int64_t row = 0; std::int64_t& label : labels) label = row++ % classes;
  return labels;
}

TEST(GainForecast, TheTargetsOwnRowsOutweighChangesInAnotherDomain) {
  const Labels own = evenly(180, 2);
  const Labels before(5000, 0);
  const Labels after = evenly(5000, 2);
  EXPECT_DOUBLE_EQ(percent_changed({own, own}, {before, after}), 5);
  EXPECT_DOUBLE_EQ(percent_changed({}, {before, after}), 50);
}

TEST(GainForecast, TheSameChangesPromiseMoreWithFewerLabelsAClass) {
  EXPECT_DOUBLE_EQ(forecast_gain(16, evenly(200, 50)).mean, 2);
  const stats::Interval gain = forecast_gain(16, evenly(200, 2));
  EXPECT_DOUBLE_EQ(gain.mean, 0.4);
  EXPECT_DOUBLE_EQ(gain.low, -2.1);
  EXPECT_DOUBLE_EQ(gain.high, 2.9);
}

TEST(GainForecast, ANewClassIsNeverTheTimeToStop) {
  EXPECT_THAT(advice_on(0.2, false), HasSubstr("you can stop"));
  EXPECT_THAT(advice_on(0.3, false), HasSubstr("if labels are cheap"));
  EXPECT_THAT(advice_on(0, true), HasSubstr("new class, so go on"));
}

}  // namespace
}  // namespace domsweep::jobs
