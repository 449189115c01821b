#include <algorithm>

#include "domsweep/stats/summaries.hpp"
#include "jobs/analyses/diagnostics.hpp"

namespace domsweep::jobs {
namespace {

using ByTarget = std::map<std::size_t, double>;

/// How far each method's mean score lies below the best method's.
std::map<std::string, ByTarget> gaps_to_best(const stats::Comparison& comparison) {
  std::map<std::string, ByTarget> gaps;
  ByTarget best;
  for (const std::string& method : comparison.methods()) {
    std::map<std::size_t, std::vector<double>> scores;
    for (const auto& [cell, score] : comparison.scores(method))
      scores[cell.target].push_back(score);
    for (const auto& [target, own] : scores)
      best[target] = std::max(best[target], gaps[method][target] = stats::mean(own));
  }
  for (auto& [method, own] : gaps) {
    for (auto& [target, gap] : own) gap = best[target] - gap;
  }
  return gaps;
}

double correlate(const ByTarget& gaps, const ByTarget& distances) {
  std::vector<double> left;
  std::vector<double> right;
  for (const auto& [target, distance] : distances) {
    if (!gaps.contains(target)) continue;
    left.push_back(gaps.at(target));
    right.push_back(distance);
  }
  return stats::correlation(left, right);
}

}  // namespace

void analyse_distances(
    const Materials& materials, std::span<const TargetDistances> all,
    const std::function<std::optional<Distance::Result>(const Planned<Distance>&)>& find,
    const stats::Comparison& comparison, Reduction& reduction) {
  const auto distance_of = [&](const Planned<Distance>& task) {
    const auto result = find(task);
    return result ? result->distance() : blank;
  };
  Table distances({"embedding", "target", "source", "distance"});
  std::map<std::pair<std::string, std::string>, ByTarget> aggregates;
  for (const auto& [index, embedding, tasks] : all) {
    const Target& target = materials.targets[index];
    std::vector<double> each(tasks.to_sources.size());
    std::ranges::transform(tasks.to_sources, each.begin(), distance_of);
    const double pooled = distance_of(tasks.to_pool);
    if (std::isnan(pooled + stats::mean(each))) continue;
    for (std::size_t source = 0; source < each.size(); ++source) {
      distances.add_rounded(
          {embedding, target.name, materials.domain_name(target.sources[source]), each[source]});
    }
    for (const auto& [name, value] : {std::pair("pooled", pooled),
                                      {"mean", stats::mean(each)},
                                      {"minimum", std::ranges::min(each)},
                                      {"maximum", std::ranges::max(each)},
                                      {"variance", stats::variance(each)}}) {
      aggregates[{embedding, name}][index] = value;
    }
  }

  Table gaps({"embedding", "aggregate", "method", "target", "distance", "gap"});
  Table correlations({"embedding", "aggregate", "method", "correlation"});
  const auto all_gaps = gaps_to_best(comparison);
  for (const auto& [kind, by_target] : aggregates) {
    for (const std::string& method : comparison.methods()) {
      const ByTarget& own = all_gaps.at(method);
      for (const auto& [target, distance] : by_target) {
        if (!own.contains(target)) continue;
        gaps.add({kind.first, kind.second, method, materials.targets[target].name, distance,
                  rounded(own.at(target))});
      }
      const double correlation = correlate(own, by_target);
      if (!std::isnan(correlation))
        correlations.add_rounded({kind.first, kind.second, method, correlation});
    }
  }
  reduction.tables.insert(
      {{"distances", distances}, {"gaps", gaps}, {"correlations", correlations}});
}

}  // namespace domsweep::jobs
