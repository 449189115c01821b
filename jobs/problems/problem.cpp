#include "jobs/problems/problem.hpp"

#include <algorithm>
#include <cmath>

#include "domsweep/acquire/uncertainty.hpp"

namespace domsweep::jobs {

const std::vector<ProblemKind>& problem_kinds() {
  static const std::vector<ProblemKind> kinds{classification(), question_answering(), tagging(),
                                              images(), multilabel()};
  return kinds;
}

const ProblemKind& problem_kind(const config::Study& study) {
  return *std::ranges::find(problem_kinds(), study.task.name,
                            [](const ProblemKind& kind) { return kind.task.name; });
}

void softmax(std::span<float> values, std::size_t first, std::size_t stride, double total) {
  acquire::Softmax all;
  for (std::size_t i = first; i < values.size(); i += stride) all.add(values[i], 0);
  const double energy = all.uncertainty()[acquire::energy_column];
  for (std::size_t i = first; i < values.size(); i += stride)
    values[i] = static_cast<float>(total * std::exp(values[i] + energy));
}

std::vector<Prediction> Encoded::predict(const Matrix& logits) const {
  return predictions_in(read(logits));
}

std::vector<Predictions> Problem::by_row(const RowList& rows, Predictions all) const {
  std::vector<Predictions> parts;
  for (const data::Row* row : rows)
    all = all.subspan(parts.emplace_back(all.first(count_predictions(*row))).size());
  return parts;
}

std::vector<Prediction> predictions_in(std::span<const Reading> readings) {
  std::vector<Prediction> all;
  for (const Reading& reading : readings)
    all.insert(all.end(), reading.predictions.begin(), reading.predictions.end());
  return all;
}

Prediction likeliest(std::span<const float> logits) {
  return std::ranges::max_element(logits) - logits.begin();
}

acquire::Softmax over_classes(std::span<const float> logits) {
  acquire::Softmax classes;
  for (std::int64_t i = 0; i < std::ssize(logits); ++i) classes.add(logits[i], i);
  return classes;
}

}  // namespace domsweep::jobs
