#pragma once

#include "jobs/learn/probe.hpp"

namespace domsweep::jobs {

/// A probe that also learns from its own surest guesses at unlabelled vectors, which may be none.
Probe self_train(const LabelledVectors& rows, double balance, const Matrix& unlabelled);

}  // namespace domsweep::jobs
