#pragma once

#include <fmt/format.h>

#include <cmath>

#include "domsweep/config/study.hpp"
#include "domsweep/stats/intervals.hpp"
#include "jobs/outputs/table.hpp"

namespace domsweep::jobs {

/// "+1.25 points (95% interval +0.40 to +2.10)".
inline std::string describe_gain(const stats::Interval& gain) {
  if (std::isnan(gain.low)) return fmt::format("{:+.2f} points", gain.mean);
  return fmt::format("{:+.2f} points ({:.0f}% interval {:+.2f} to {:+.2f})", gain.mean,
                     100 * stats::confidence, gain.low, gain.high);
}

/// A figure from the config's [published] section, or a blank.
inline double published(const config::Study& study, const std::string& table,
                        const std::string& name) {
  const auto found = study.published.figures.find({table, name});
  return found == study.published.figures.end() ? blank : found->second;
}

}  // namespace domsweep::jobs
