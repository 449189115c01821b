#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace domsweep::stats {

using Classes = std::span<const std::int64_t>;

struct ClassCounts {
  double actual = 0;
  double predicted = 0;
  double correct = 0;

  // Percentages, or NaN with nothing to count.
  double precision() const { return 100 * correct / predicted; }
  double recall() const { return 100 * correct / actual; }
  double f1() const { return 200 * correct / (actual + predicted); }
};

/// Percentages. With nothing to find and nothing predicted, they are 100.
double micro_f1(std::span<const ClassCounts> classes);
double mean_f1(std::span<const ClassCounts> classes, bool weighted = false);

std::vector<ClassCounts> count_by_class(Classes truth, Classes predicted);

struct Metric {
  std::string name;

  /// A percentage. F1 averages over the classes that are true or predicted at least once.
  double (*score)(Classes truth, Classes predicted);
};

/// Accuracy first.
const std::vector<Metric>& classification_metrics();

/// By each of those, in order.
std::vector<double> classification_scores(Classes truth, Classes predicted);

/// One class predicted throughout, though the truth has several.
bool has_collapsed(Classes truth, Classes predicted);

}  // namespace domsweep::stats
