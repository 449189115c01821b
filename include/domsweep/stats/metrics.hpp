#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace domsweep::stats {

using Classes = std::span<const std::int64_t>;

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
