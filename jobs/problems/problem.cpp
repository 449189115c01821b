#include "jobs/problems/problem.hpp"

#include <algorithm>
#include <cmath>

#include "domsweep/acquire/uncertainty.hpp"

namespace domsweep::jobs {

const std::vector<ProblemKind>& problem_kinds() {
  static const std::vector<ProblemKind> kinds{classification(), question_answering()};
  return kinds;
}

const ProblemKind& problem_kind(const config::Study& study) {
  return *std::ranges::find(problem_kinds(), study.task, &ProblemKind::task);
}

void softmax(std::span<float> values, std::size_t first, std::size_t stride, double total) {
  acquire::Softmax all;
  for (std::size_t i = first; i < values.size(); i += stride) all.add(values[i], 0);
  const double energy = all.uncertainty()[acquire::energy_column];
  for (std::size_t i = first; i < values.size(); i += stride)
    values[i] = static_cast<float>(total * std::exp(values[i] + energy));
}

}  // namespace domsweep::jobs
