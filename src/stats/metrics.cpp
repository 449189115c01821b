#include "domsweep/stats/metrics.hpp"

#include <algorithm>
#include <functional>

namespace domsweep::stats {
namespace {

double accuracy(Classes truth, Classes predicted) {
  std::size_t correct = 0;
  for (std::size_t i = 0; i < truth.size(); ++i) correct += truth[i] == predicted[i] ? 1 : 0;
  return 100 * static_cast<double>(correct) / static_cast<double>(truth.size());
}

double macro_f1(Classes truth, Classes predicted) {
  return mean_f1(count_by_class(truth, predicted));
}
double weighted_f1(Classes truth, Classes predicted) {
  return mean_f1(count_by_class(truth, predicted), true);
}

bool all_alike(Classes classes) {
  return std::ranges::adjacent_find(classes, std::not_equal_to()) == classes.end();
}

}  // namespace

std::vector<ClassCounts> count_by_class(Classes truth, Classes predicted) {
  std::vector<ClassCounts> classes(1 +
                                   std::max(std::ranges::max(truth), std::ranges::max(predicted)));
  for (std::size_t i = 0; i < truth.size(); ++i) {
    ++classes[truth[i]].actual;
    ++classes[predicted[i]].predicted;
    classes[truth[i]].correct += truth[i] == predicted[i] ? 1 : 0;
  }
  return classes;
}

double mean_f1(std::span<const ClassCounts> classes, bool weighted) {
  double sum = 0;
  double total_weight = 0;
  for (const ClassCounts& counts : classes) {
    if (counts.actual + counts.predicted == 0) continue;
    const double weight = weighted ? counts.actual : 1;
    sum += weight * 2 * counts.correct / (counts.actual + counts.predicted);
    total_weight += weight;
  }
  return total_weight > 0 ? 100 * sum / total_weight : 100;
}

double micro_f1(std::span<const ClassCounts> classes) {
  ClassCounts all;
  for (const auto& [actual, predicted, correct] : classes)
    all = {all.actual + actual, all.predicted + predicted, all.correct + correct};
  return mean_f1({&all, 1});
}

const std::vector<Metric>& classification_metrics() {
  static const std::vector<Metric> metrics{
      {"accuracy", accuracy}, {"macro_f1", macro_f1}, {"weighted_f1", weighted_f1}};
  return metrics;
}

std::vector<double> classification_scores(Classes truth, Classes predicted) {
  std::vector<double> scores;
  for (const Metric& metric : classification_metrics())
    scores.push_back(metric.score(truth, predicted));
  return scores;
}

bool has_collapsed(Classes truth, Classes predicted) {
  return all_alike(predicted) && !all_alike(truth);
}

}  // namespace domsweep::stats
