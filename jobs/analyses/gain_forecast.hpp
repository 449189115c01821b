#pragma once

#include <string_view>

#include "domsweep/stats/intervals.hpp"
#include "domsweep/stats/metrics.hpp"

/// What another round of labels is likely to add to a probe's accuracy, in points.
namespace domsweep::jobs {

/// A probe's predictions before and after a round.
struct Revision {
  stats::Classes before;
  stats::Classes after;
};

/// Estimates the percentage of the target's texts whose prediction changed. Its own rows are the
/// right texts but may be few, and the unlabelled ones are many but may be of another domain.
double percent_changed(const Revision& own_rows, const Revision& unlabelled_rows);

/// `labelled` has the class of every row labelled so far.
stats::Interval forecast_gain(double percent_changed, stats::Classes labelled);

/// The end of a sentence that gives this likely gain.
std::string_view advice_on(double gain, bool found_new_class);

}  // namespace domsweep::jobs
