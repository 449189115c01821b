#pragma once

#include "jobs/learn/probe.hpp"

/// For rows with any number of labels. Their targets are positive where a label applies.
namespace domsweep::jobs {

/// So that each label's rows together weigh as much as those without it, which weigh 1 each.
Matrix balance_labels(Matrix targets);

/// The logit above which a label gives the best micro-F1, by cross-validation on the first `scored`
/// rows. With few rows, a probe finds too few labels in texts that it has not seen.
float best_threshold(const Matrix& vectors, const Matrix& targets, std::size_t scored);

}  // namespace domsweep::jobs
