// The constants were fitted on the development sets of tests/bench/quality_of_advice.py.

#include "jobs/analyses/gain_forecast.hpp"

#include <cmath>
#include <numeric>
#include <set>

namespace domsweep::jobs {
namespace {

/// The unlabelled rows together count as this many of the target's own.
constexpr double unlabelled_worth_in_rows = 20;

/// The net gain from a changed prediction at one label a class. With more labels, changes for the
/// better and for the worse come to cancel out.
constexpr double gain_of_a_change = 0.25;

constexpr double least_margin = 0.5;
constexpr double margin_by_root_of_changes = 0.5;

constexpr double gain_worth_a_round = 0.5;

/// A forecast can be half of the truth for a whole data set, and stopping early costs more than
/// one round too many.
constexpr double gain_to_stop_at = gain_worth_a_round / 2;

double count_changes(const Revision& rows) {
  return std::inner_product(rows.before.begin(), rows.before.end(), rows.after.begin(), 0.0,
                            std::plus(), std::not_equal_to());
}

}  // namespace

double percent_changed(const Revision& own_rows, const Revision& unlabelled_rows) {
  const double share =
      count_changes(unlabelled_rows) / static_cast<double>(unlabelled_rows.before.size());
  return 100 * (count_changes(own_rows) + (unlabelled_worth_in_rows * share)) /
         (static_cast<double>(own_rows.before.size()) + unlabelled_worth_in_rows);
}

stats::Interval forecast_gain(double percent_changed, stats::Classes labelled) {
  const double labels_a_class =
      static_cast<double>(labelled.size()) /
      static_cast<double>(std::set(labelled.begin(), labelled.end()).size());
  const double likely = gain_of_a_change * percent_changed / std::sqrt(labels_a_class);
  const double margin = least_margin + (margin_by_root_of_changes * std::sqrt(percent_changed));
  return {likely, likely - margin, likely + margin};
}

std::string_view advice_on(double gain, bool found_new_class) {
  if (gain >= gain_worth_a_round) return "so more labels are worth having";
  if (found_new_class) return "but the last one found a new class, so go on";
  return gain >= gain_to_stop_at ? "so go on only if labels are cheap or rare classes matter"
                                 : "so you can stop, unless rare classes matter";
}

}  // namespace domsweep::jobs
