#include "jobs/analyses/orders.hpp"

#include <algorithm>
#include <cmath>

#include "domsweep/config/method_expression.hpp"
#include "domsweep/core/wording.hpp"
#include "domsweep/stats/summaries.hpp"
#include "jobs/analyses/methods.hpp"
#include "jobs/analyses/phrases.hpp"

namespace domsweep::jobs {
namespace {

using Lines = std::vector<const Line*>;

/// The mean learning curve of some orders.
struct Curve {
  std::vector<double> dev;
  std::vector<double> test;
  std::vector<double> test_qualities;  ///< By metric.
  bool has_collapsed = false;
};

/// Empty unless every line has a score at every round.
std::optional<Curve> mean_curve(const Lines& lines, std::size_t rounds) {
  if (lines.empty()) return std::nullopt;
  const auto count = static_cast<double>(lines.size());
  Curve curve{std::vector<double>(rounds + 1), std::vector<double>(rounds + 1)};
  for (const Line* line : lines) {
    if (line->points.size() <= rounds) return std::nullopt;
    for (const auto& [round, point] : line->points) {
      if (!point.verdict.has_scores()) return std::nullopt;
      curve.has_collapsed |= point.verdict.status == Verdict::Status::collapsed;
      curve.dev[round] += point.verdict.dev / count;
      curve.test[round] += point.verdict.test / count;
      curve.test_qualities.resize(point.test_scores.size());
      for (std::size_t metric = 0; metric < point.test_scores.size(); ++metric)
        curve.test_qualities[metric] +=
            point.test_scores[metric] / count / static_cast<double>(rounds + 1);
    }
  }
  return curve;
}

/// False for oracles, which read pool or test labels.
bool is_usable(const config::Order& order, const std::string& name) {
  const auto method = std::ranges::find(order.methods, name, &config::MethodExpression::name);
  if (method == order.methods.end() || !method->wrapper) return name != optimal_method;
  return !method->wrapper->sees_test_labels() && !method->wrapper->sees_pool_labels();
}

const char* yes_or_no(bool answer) { return answer ? "yes" : "no"; }

class OrderAnalysis {
 public:
  OrderAnalysis(const OrderTasks& tasks, const OrderProgress& progress)
      : tasks_(tasks), progress_(progress) {
    std::map<std::pair<std::string, std::size_t>, Lines> groups;
    for (const Line& line : progress.lines()) {
      if (!line.is_transfer) groups[{line.method, line.learner.seed}].push_back(&line);
    }
    for (const auto& [key, lines] : groups) {
      const auto curve = mean_curve(lines, rounds());
      if (!curve) continue;
      curves_[key] = *curve;
      dev_[key.first][{.seed = key.second}] = rounded(stats::mean(curve->dev));
      test_[key.first][{.seed = key.second}] = rounded(stats::mean(curve->test));
    }
  }

  Table rows() const {
    std::vector<std::string> columns{"method", "seed", "quality_dev", "quality_test"};
    for (const std::string& metric : problem_kind(study()).metrics)
      columns.push_back("quality_test_" + metric);
    columns.insert(columns.end(), {"usable", "status"});
    Table table(columns);
    for (const auto& [key, curve] : curves_) {
      Table::Row row{key.first, whole(key.second), stats::mean(curve.dev), stats::mean(curve.test)};
      row.insert(row.end(), curve.test_qualities.begin(), curve.test_qualities.end());
      row.emplace_back(yes_or_no(is_usable(study().order, key.first)));
      row.emplace_back(curve.has_collapsed ? "collapsed" : "ok");
      table.add_rounded(row);
    }
    return table;
  }

  Table quality() const {
    Table table({"method", "usable", "dev", "test", "gain", "low", "high", "published"});
    const stats::Comparison all = compare(test_);
    if (all.cells().empty()) return table;
    for (const std::string& method : all.methods()) {
      const bool has_gain =
          method != acquire::random_method && test_.contains(acquire::random_method);
      const auto gain = has_gain ? all.gain(method, acquire::random_method)
                                 : stats::Interval{blank, blank, blank};
      table.add_rounded({method, yes_or_no(is_usable(study().order, method)),
                         mean_on(all, dev_.at(method)), mean_on(all, test_.at(method)), gain.mean,
                         gain.low, gain.high, published(study(), "quality", method)});
    }
    return table;
  }

  /// Means over the seeds that all methods have.
  Table curves() const {
    Table table({"method", "rows", "dev", "test"});
    const stats::Comparison all = compare(test_);
    for (const std::string& method : all.methods()) {
      for (std::size_t round = 0; round <= rounds() && !all.cells().empty(); ++round) {
        std::vector<double> dev;
        std::vector<double> test;
        for (const stats::Cell& cell : all.cells()) {
          dev.push_back(curves_.at({method, cell.seed}).dev[round]);
          test.push_back(curves_.at({method, cell.seed}).test[round]);
        }
        table.add_rounded({method,
                           whole(tasks_.target().train.size() + (round * tasks_.shape().batch)),
                           stats::mean(dev), stats::mean(test)});
      }
    }
    return table;
  }

  Table transfer() const {
    Table table({"order", "model", "seed", "test"});
    const auto add = [&](const std::string& name, const auto& is_wanted) {
      for (const ModelAndSeed& learner : progress_.transfer_learners()) {
        Lines lines;
        for (const Line& line : progress_.lines()) {
          if (line.learner == learner && is_wanted(line)) lines.push_back(&line);
        }
        if (const auto curve = mean_curve(lines, rounds()))
          table.add_rounded({name, tasks_.materials(learner.model).study.model.name,
                             whole(learner.seed), stats::mean(curve->test)});
      }
    };
    for (const std::size_t seed : study().seeds) {
      add(fmt::format("optimal for seed {}", seed),
          [&](const Line& line) { return line.method == optimal_method && line.origin == seed; });
    }
    add(acquire::random_method, [](const Line& line) {
      return line.method == acquire::random_method && line.origin < random_orders_in_transfer;
    });
    return table;
  }

  Table search() const {
    Table table({"seed", "chain", "step", "quality", "best"});
    const auto finite = [](double quality) { return std::isfinite(quality) ? quality : blank; };
    for (const SeedSearch& search : progress_.searches()) {
      for (std::size_t chain = 0; chain < search.chains.size(); ++chain) {
        for (const auto& [step, quality, best] : search.chains[chain].trace())
          table.add_rounded(
              {whole(search.seed), whole(chain), whole(step), finite(quality), finite(best)});
      }
    }
    return table;
  }

  std::vector<std::string> findings() const {
    auto usable = test_;
    std::erase_if(usable,
                  [&](const auto& entry) { return !is_usable(study().order, entry.first); });
    const stats::Comparison methods = compare(usable);
    if (methods.cells().empty())
      return {"No winner: there is no seed yet under which every method has its scores."};

    std::vector<std::string> findings;
    const stats::Comparison all = compare(test_);
    const config::Order& order = study().order;
    if (test_.contains(optimal_method) && !all.cells().empty()) {
      const std::string& leader = methods.methods().front();
      findings.push_back(fmt::format(
          "After {}, the order found has a test quality of {:.2f}: {} against the best method, {}. "
          "It is a yardstick and not a usable method, since its search needs every label.",
          count_of(order.steps + order.greedy_steps, "step"),
          mean_on(all, test_.at(optimal_method)), describe_gain(all.gain(optimal_method, leader)),
          leader));
    }
    std::ranges::copy(compare_in_words(methods), std::back_inserter(findings));
    findings.push_back(fmt::format(
        "Quality is the mean {} over the warm start and {} of {}. This rests on {}, and random is "
        "the mean of {}.",
        study().metric, count_of(rounds(), "round"), with_commas(order.batch),
        count_of(methods.cells().size(), "seed"), count_of(order.random_orders, "order")));
    return findings;
  }

  std::vector<std::string> caveats() const {
    std::vector<std::string> caveats;
    for (const SeedSearch& search : progress_.searches()) {
      const Chain& last = *std::ranges::min_element(search.chains, {}, &Chain::steps_taken);
      if (!search.is_done) {
        caveats.push_back(fmt::format("The search for seed {} has taken {} of {}.", search.seed,
                                      with_commas(last.steps_taken()),
                                      count_of(last.steps_taken() + last.steps_left(), "step")));
      }
      if (search.book.count_diverged() > 0)
        caveats.push_back(fmt::format(
            "The search for seed {} rejected orders in which training diverged.", search.seed));
    }
    for (const Line& line : progress_.lines()) {
      if (!line.undefined.empty())
        caveats.push_back(fmt::format("{} has no answer under seed {}: {}.", line.method,
                                      line.origin, line.undefined));
    }
    const auto has_collapsed = [](const auto& entry) { return entry.second.has_collapsed; };
    if (std::ranges::any_of(curves_, has_collapsed))
      caveats.emplace_back(
          "Some models collapsed to one class for the whole test set. Their scores are included; "
          "order.csv says where.");
    return caveats;
  }

 private:
  using Qualities = std::map<std::string, stats::CellScores>;

  const config::Study& study() const { return tasks_.materials().study; }
  std::size_t rounds() const { return tasks_.shape().rounds; }

  stats::Comparison compare(const Qualities& qualities) const {
    return {qualities, tasks_.materials().score_grain() / static_cast<double>(rounds() + 1)};
  }

  static double mean_on(const stats::Comparison& comparison, const stats::CellScores& scores) {
    std::vector<double> values;
    for (const stats::Cell& cell : comparison.cells()) values.push_back(scores.at(cell));
    return stats::mean(values);
  }

  const OrderTasks& tasks_;
  const OrderProgress& progress_;
  std::map<std::pair<std::string, std::size_t>, Curve> curves_;  ///< By method and seed.
  Qualities dev_;
  Qualities test_;
};

std::string summarize(const Table& quality, const std::string& metric) {
  std::vector<std::vector<std::string>> shown{{"method", "dev", "test", "usable in practice"}};
  for (const Table::Row& row : quality.rows()) {
    const auto text = [&](const char* column) {
      return std::get<std::string>(quality.cell(row, column));
    };
    const auto number = [&](const char* column) {
      return fmt::format("{:.2f}", std::get<double>(quality.cell(row, column)));
    };
    shown.push_back({text("method"), number("dev"), number("test"), text("usable")});
  }
  return fmt::format("Quality: mean {} along the order, in percent\n{}", metric,
                     format_table(shown));
}

}  // namespace

Reduction analyse_orders(const OrderTasks& tasks, const OrderProgress& progress) {
  const OrderAnalysis analysis(tasks, progress);
  Reduction reduction{.rows = analysis.rows(),
                      .tables = {{"quality", analysis.quality()},
                                 {"curves", analysis.curves()},
                                 {"transfer", analysis.transfer()},
                                 {"search", analysis.search()}},
                      .findings = analysis.findings(),
                      .caveats = analysis.caveats(),
                      .diverged = progress.diverged()};
  reduction.summary = summarize(reduction.tables["quality"], tasks.materials().study.metric);
  analyse_order_contents(tasks, progress, reduction);
  return reduction;
}

}  // namespace domsweep::jobs
