#include "jobs/analyses/families.hpp"

#include <ranges>

#include "jobs/planning/method_needs.hpp"

namespace domsweep::jobs {
namespace {

/// The methods that fewer than three others beat, for each target and budget.
std::vector<std::vector<std::string>> top_threes(const stats::Comparison& methods) {
  std::map<stats::Cell, std::map<std::string, double>> totals;
  for (const std::string& method : methods.methods()) {
    for (const auto& [cell, score] : methods.scores(method))
      totals[{cell.target, cell.budget}][method] += score;
  }
  std::vector<std::vector<std::string>> tops;
  for (const auto& by_method : totals | std::views::values) {
    std::vector<std::string>& top = tops.emplace_back();
    for (const auto& [method, total] : by_method) {
      const auto is_better = [&](double other) { return rounded(other) > rounded(total); };
      if (std::ranges::count_if(by_method | std::views::values, is_better) < 3)
        top.push_back(method);
    }
  }
  return tops;
}

}  // namespace

Table compare_families(const Materials& materials, const stats::Comparison& methods) {
  std::map<std::string, std::vector<std::string>> members;  // Best first.
  for (const std::string& method : methods.methods()) {
    const auto expression =
        std::ranges::find(materials.study.grid.methods, method, &config::MethodExpression::name);
    members[family_of(*expression)].push_back(method);
  }
  Table table({"family", "methods", "best", "gain", "low", "high", "in_top_three", "settings"});
  if (!members.contains(acquire::random_method)) return table;

  std::map<std::string, stats::CellScores> means;
  for (const auto& [family, own] : members) {
    for (const std::string& method : own) {
      for (const auto& [cell, score] : methods.scores(method))
        means[family][cell] += score / static_cast<double>(own.size());
    }
  }
  const stats::Comparison families(means, materials.score_grain());
  const auto tops = top_threes(methods);
  for (const std::string& family : families.methods()) {
    if (family == acquire::random_method) continue;
    const std::vector<std::string>& own = members[family];
    const auto has_member = [&](const auto& top) {
      return std::ranges::find_first_of(top, own) != top.end();
    };
    const auto [gain, low, high] = families.gain(family, acquire::random_method);
    table.add_rounded({family, whole(own.size()), own.front(), gain, low, high,
                       whole(std::ranges::count_if(tops, has_member)), whole(tops.size())});
  }
  return table;
}

}  // namespace domsweep::jobs
