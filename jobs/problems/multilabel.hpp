#pragma once

#include <cmath>

#include "jobs/problems/problem.hpp"

/// A row may have any number of labels. Its predictions are a 0 or 1 for each.
namespace domsweep::jobs {

inline double logit_of(double probability) { return std::log(probability / (1 - probability)); }

/// As "a|b", or as a JSON list where that would not be read back alike.
std::string spell_label_set(std::span<const std::int64_t> classes,
                            std::span<const std::string> names);
std::vector<std::string> labels_in_set(std::string_view spelled);

}  // namespace domsweep::jobs
