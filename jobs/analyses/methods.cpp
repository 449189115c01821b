#include "jobs/analyses/methods.hpp"

#include <ranges>
#include <set>

#include "domsweep/stats/summaries.hpp"
#include "jobs/analyses/families.hpp"
#include "jobs/analyses/phrases.hpp"

namespace domsweep::jobs {
namespace {

using stats::Cell;
using stats::CellScores;
using stats::Comparison;

/// Means over seeds, each under the seed 0.
CellScores over_seeds(const std::vector<Cell>& cells, const auto& score) {
  std::map<Cell, std::vector<double>> groups;
  for (const Cell& cell : cells) groups[{cell.target, cell.budget}].push_back(score(cell));
  CellScores means;
  for (const auto& [cell, values] : groups) means[cell] = stats::mean(values);
  return means;
}

class MethodTables {
 public:
  MethodTables(const Materials& materials, const GridScores& scores, const Comparison& comparison)
      : materials_(materials), scores_(scores), comparison_(comparison) {
    for (const Cell& cell : comparison.cells()) {
      targets_.insert(cell.target);
      if (scores.test.contains(no_method) && scores.test.at(no_method).contains(baseline_of(cell)))
        cells_with_baseline_.push_back(cell);
    }
  }

  Table gains() const {
    Table table({"target", "method", "gain", "low", "high", "published"});
    const std::vector<std::string>& methods = comparison_.methods();
    if (std::ranges::count(methods, acquire::random_method) == 0) return table;
    const auto add = [&](std::optional<std::size_t> target) {
      for (const std::string& method : methods) {
        if (method == acquire::random_method) continue;
        const stats::Interval gain = comparison_.gain(method, acquire::random_method, target);
        table.add_rounded({target ? name_of(*target) : "", method, gain.mean, gain.low, gain.high,
                           target ? blank : published(materials_.study, "gain", method)});
      }
    };
    add(std::nullopt);
    for (const std::size_t target : targets_) add(target);
    return table;
  }

  Table means() const {
    Table table({"target", "budget", "method", "test"});
    for (const std::string& method : comparison_.methods()) {
      for (const auto& [cell, mean] : mean_of(scores_.test, method))
        table.add_rounded({name_of(cell.target), whole(cell.budget), method, mean});
    }
    return table;
  }

  Table boxes() const {
    Table table({"method", "least", "first_quartile", "median", "third_quartile", "greatest"});
    if (cells_with_baseline_.empty()) return table;
    for (const std::string& method : comparison_.methods()) {
      std::vector<double> values;
      std::ranges::copy(gains_over_none(method) | std::views::values, std::back_inserter(values));
      Table::Row row{method};
      for (const double share : {0.0, 0.25, 0.5, 0.75, 1.0})
        row.emplace_back(stats::quantile(values, share));
      table.add_rounded(row);
    }
    return table;
  }

  /// Over the targets that have every budget, so that a curve's points are comparable.
  Table curves() const {
    Table table({"method", "budget", "gain"});
    const std::vector<std::size_t>& budgets = materials_.study.grid.budgets;
    for (const std::string& method : comparison_.methods()) {
      const CellScores gains = gains_over_none(method);
      std::map<std::size_t, std::vector<double>> by_budget;
      for (const auto& [cell, gain] : gains) {
        const auto has = [&](std::size_t budget) { return gains.contains({cell.target, budget}); };
        if (std::ranges::all_of(budgets, has)) by_budget[cell.budget].push_back(gain);
      }
      for (const auto& [budget, values] : by_budget)
        table.add_rounded({method, whole(budget), stats::mean(values)});
    }
    return table;
  }

  Table best_on_dev() const {
    struct Best {
      std::string method;
      double dev = -1;
      double test = 0;
    };
    std::map<Cell, Best> best;
    for (const std::string& method : config::names_of(materials_.study.grid.methods)) {
      if (std::ranges::count(comparison_.methods(), method) == 0) continue;
      const CellScores test = mean_of(scores_.test, method);
      for (const auto& [cell, dev] : mean_of(scores_.dev, method)) {
        if (dev > best[cell].dev) best[cell] = {method, dev, test.at(cell)};
      }
    }
    Table table({"target", "budget", "method", "dev", "test"});
    for (const auto& [cell, own] : best)
      table.add_rounded({name_of(cell.target), whole(cell.budget), own.method, own.dev, own.test});
    return table;
  }

  Table allocations() const {
    Table table({"target", "budget", "method", "source", "share"});
    for (const std::string& method : comparison_.methods()) {
      for (std::size_t source = 0; source + 1 < materials_.corpus.domains.size(); ++source) {
        const auto share_in = [&](const Cell& cell) {
          return 100 * static_cast<double>(scores_.taken.at(method).at(cell)[source]) /
                 static_cast<double>(cell.budget);
        };
        for (const auto& [cell, share] : over_seeds(comparison_.cells(), share_in)) {
          const Target& target = materials_.targets[cell.target];
          table.add_rounded({target.name, whole(cell.budget), method,
                             materials_.domain_name(target.sources[source]), share});
        }
      }
    }
    return table;
  }

  Table domains_or_examples() const {
    Table table({"method", "rows", "gain", "low", "high"});
    for (const std::string& method : materials_.study.grid.domains_or_examples) {
      std::map<std::string, CellScores> arms;
      for (const std::string& arm : {method, method + random_suffix, method + worst_suffix})
        arms[arm] = scores_.test.contains(arm) ? scores_.test.at(arm) : CellScores();
      const Comparison three(arms, materials_.score_grain());
      if (three.cells().empty()) continue;
      for (const auto& [rows, arm] :
           {std::pair("best", method), {"worst", method + worst_suffix}}) {
        const stats::Interval gain = three.gain(arm, method + random_suffix);
        table.add_rounded({method, rows, gain.mean, gain.low, gain.high});
      }
    }
    return table;
  }

 private:
  static Cell baseline_of(const Cell& cell) { return {cell.target, 0, cell.seed}; }
  const std::string& name_of(std::size_t target) const { return materials_.targets[target].name; }

  CellScores mean_of(const std::map<std::string, CellScores>& all,
                     const std::string& method) const {
    return over_seeds(comparison_.cells(),
                      [&](const Cell& cell) { return all.at(method).at(cell); });
  }

  CellScores gains_over_none(const std::string& method) const {
    return over_seeds(cells_with_baseline_, [&](const Cell& cell) {
      return scores_.test.at(method).at(cell) - scores_.test.at(no_method).at(baseline_of(cell));
    });
  }

  const Materials& materials_;
  const GridScores& scores_;
  const Comparison& comparison_;
  std::set<std::size_t> targets_;
  std::vector<Cell> cells_with_baseline_;
};

}  // namespace

Comparison compare_methods(const Materials& materials, const GridScores& scores) {
  std::map<std::string, CellScores> present;
  for (const std::string& method : config::names_of(materials.study.grid.methods)) {
    if (scores.test.contains(method)) present[method] = scores.test.at(method);
  }
  if (materials.study.grid.races)
    return Comparison::of_race(present, scores.seeds_run, materials.score_grain());
  return {std::move(present), materials.score_grain()};
}

void analyse_methods(const Materials& materials, const GridScores& scores,
                     const Comparison& comparison, Reduction& reduction) {
  const MethodTables tables(materials, scores, comparison);
  reduction.tables.insert({{"gains", tables.gains()},
                           {"means", tables.means()},
                           {"boxes", tables.boxes()},
                           {"curves", tables.curves()},
                           {"best", tables.best_on_dev()},
                           {"families", compare_families(materials, comparison)},
                           {"allocations", tables.allocations()},
                           {"domains_or_examples", tables.domains_or_examples()}});
}

}  // namespace domsweep::jobs
