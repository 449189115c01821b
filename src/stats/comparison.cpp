#include "domsweep/stats/comparison.hpp"

#include <algorithm>
#include <ranges>
#include <set>

namespace domsweep::stats {

Comparison::Comparison(std::map<std::string, CellScores> scores, double grain)
    : scores_(std::move(scores)), grain_(grain) {
  if (scores_.empty()) return;
  for (const Cell& cell : scores_.begin()->second | std::views::keys) {
    const auto has_it = [&](const CellScores& own) { return own.contains(cell); };
    if (std::ranges::all_of(scores_ | std::views::values, has_it)) cells_.push_back(cell);
  }
  std::map<std::string, double> totals;
  for (auto& [method, own] : scores_) {
    std::erase_if(
        own, [&](const auto& entry) { return !std::ranges::binary_search(cells_, entry.first); });
    for (const double score : own | std::views::values) totals[method] += score;
    if (!cells_.empty()) methods_.push_back(method);
  }
  std::ranges::stable_sort(methods_, std::greater(),
                           [&](const std::string& method) { return totals[method]; });
}

std::size_t Comparison::count_distinct(std::size_t Cell::* part) const {
  std::set<std::size_t> seen;
  for (const Cell& cell : cells_) seen.insert(cell.*part);
  return seen.size();
}

Interval Comparison::gain(const std::string& method, const std::string& baseline,
                          std::optional<std::size_t> target) const {
  std::vector<Observation> differences;
  for (const Cell& cell : cells_) {
    if (cell.target != target.value_or(cell.target)) continue;
    differences.push_back(
        {cell.target, cell.seed, scores(method).at(cell) - scores(baseline).at(cell)});
  }
  const std::size_t others = std::max<std::size_t>(1, methods_.size() - 1);
  return mean_interval(differences, others * (target ? count_distinct(&Cell::target) : 1), grain_);
}

std::vector<std::string> Comparison::rivals_of_leader() const {
  std::vector<std::string> rivals;
  for (const std::string& method : methods_ | std::views::drop(1)) {
    if (!gain(methods_.front(), method).is_above_zero()) rivals.push_back(method);
  }
  return rivals;
}

std::optional<std::string> Comparison::winner() const {
  if (methods_.size() < 2 || count_distinct(&Cell::seed) < 2 || !rivals_of_leader().empty())
    return std::nullopt;
  return methods_.front();
}

}  // namespace domsweep::stats
