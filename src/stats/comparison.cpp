#include "domsweep/stats/comparison.hpp"

#include <algorithm>
#include <cmath>
#include <ranges>
#include <set>

namespace domsweep::stats {
namespace {

constexpr double tail_of_one_test = (1 - confidence) / 2;

}  // namespace

/// The variance of each method's mean, after subtracting each cell's mean over methods.
struct Comparison::Noise {
  std::map<std::string, MeanVariance> by_method;
  MeanVariance pooled;
  double of_rounding = 0;

  double others() const { return static_cast<double>(by_method.size() - 1); }
  double prior_freedom() const {
    return std::min({2.0, pooled.freedom, (others() - 1) * pooled.freedom});
  }

  /// The variance of the method-by-seed interaction, which is common to all targets.
  double of_seeds() const { return std::max(0.0, pooled.over_repeats - pooled.shared); }

  double moderated(const std::string& method) const {
    const double own = by_method.at(method).over_units;
    const double mixed = ((pooled.freedom * own) + (prior_freedom() * pooled.over_units)) /
                         (pooled.freedom + prior_freedom());
    return std::max(std::max(own, mixed) + of_seeds(), of_rounding);
  }
};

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

Comparison Comparison::of_race(std::map<std::string, CellScores> scores,
                               const std::map<std::string, std::size_t>& seeds_run, double grain) {
  Comparison all(scores, grain);
  if (all.cells_.empty()) return all;
  const auto seeds_of = [&](const auto& entry) { return seeds_run.at(entry.first); };
  const std::size_t fewest = std::ranges::min(scores | std::views::transform(seeds_of));
  std::erase_if(scores, [&](const auto& entry) { return seeds_of(entry) == fewest; });
  if (scores.size() < 2) return all;

  all.later_ = std::make_shared<Comparison>(of_race(scores, seeds_run, grain));
  std::erase_if(all.methods_, [&](const std::string& method) { return scores.contains(method); });
  all.methods_.insert(all.methods_.begin(), all.later_->methods_.begin(),
                      all.later_->methods_.end());
  return all;
}

const Comparison& Comparison::longest_with(const std::string& method,
                                           const std::string& other) const {
  const bool ran_on = later_ && later_->scores_.contains(method) && later_->scores_.contains(other);
  return ran_on ? later_->longest_with(method, other) : *this;
}

std::size_t Comparison::count_distinct(std::size_t Cell::* part) const {
  std::set<std::size_t> seen;
  for (const Cell& cell : cells_) seen.insert(cell.*part);
  return seen.size();
}

Comparison::Noise Comparison::measure_noise(std::optional<std::size_t> target) const {
  const auto count = static_cast<double>(methods_.size());
  std::map<std::string, std::vector<Observation>> residuals;
  for (const Cell& cell : cells_) {
    if (cell.target != target.value_or(cell.target)) continue;
    double mean = 0;
    for (const std::string& method : methods_) mean += scores(method).at(cell) / count;
    for (const std::string& method : methods_)
      residuals[method].push_back({cell.target, cell.seed, scores(method).at(cell) - mean});
  }

  Noise noise;
  for (const auto& [method, observations] : residuals) {
    MeanVariance& own = noise.by_method[method] = MeanVariance::of(observations);
    for (const auto part :
         {&MeanVariance::over_units, &MeanVariance::over_repeats, &MeanVariance::shared}) {
      own.*part *= count / std::max(1.0, count - 1);  // Bessel's correction for the cell's mean.
      noise.pooled.*part += own.*part / count;
    }
    noise.pooled.freedom = own.freedom;
    noise.of_rounding = grain_ * grain_ / 12 / static_cast<double>(observations.size());
  }
  return noise;
}

/// Comparisons with one baseline are correlated. This is close to Dunnett's allowance for that.
double Comparison::correction() const {
  return std::pow(std::max(1.0, static_cast<double>(methods_.size()) - 1), 0.87);
}

Interval Comparison::difference(const Noise& noise, const std::string& method,
                                const std::string& baseline, double comparisons) {
  const double one = noise.moderated(method);
  const double other = noise.moderated(baseline);
  const double by_welch =
      one == other ? 2 : std::pow(one + other, 2) / ((one * one) + (other * other));
  const double freedom = std::min(by_welch * (noise.pooled.freedom + noise.prior_freedom()),
                                  noise.others() * noise.pooled.freedom);
  const double reach = t_quantile(freedom, tail_of_one_test / comparisons) * std::sqrt(one + other);
  const double mean = noise.by_method.at(method).mean - noise.by_method.at(baseline).mean;
  return Interval{mean, mean - reach, mean + reach}.within(-100, 100);
}

Interval Comparison::gain(const std::string& method, const std::string& baseline,
                          std::optional<std::size_t> target) const {
  const auto targets = static_cast<double>(target ? count_distinct(&Cell::target) : 1);
  return difference(longest_with(method, baseline).measure_noise(target), method, baseline,
                    correction() * targets);
}

Interval Comparison::lead(const std::string& method, const std::string& rival,
                          double comparisons) const {
  return difference(longest_with(method, rival).measure_noise({}), method, rival, comparisons);
}

Comparison::Forecast Comparison::forecast(double times_targets, double times_seeds) const {
  Noise noise = measure_noise({});
  MeanVariance& usual = noise.pooled;
  const bool has_one_target = count_distinct(&Cell::target) == 1;
  const double times_blocks = has_one_target ? times_seeds : times_targets;
  const double of_runs = std::min(usual.shared, usual.over_units);
  double variance = ((usual.over_units - of_runs + (of_runs / times_seeds)) / times_blocks) +
                    (noise.of_seeds() / times_seeds);

  // Moderating only ever raises a variance, and by less the more blocks there are.
  double moderated = 0;
  for (const std::string& method : methods_)
    moderated += noise.moderated(method) / static_cast<double>(methods_.size());
  if (variance > 0)
    variance *= std::pow(moderated / (usual.over_units + noise.of_seeds()), 1 / times_blocks);
  usual.freedom = ((usual.freedom + 1) * times_blocks) - 1;
  return {std::max(variance, noise.of_rounding),
          std::min(2 * (usual.freedom + noise.prior_freedom()), noise.others() * usual.freedom)};
}

double Comparison::detectable_gain(double times_targets, double times_seeds) const {
  constexpr double share_missed = 0.2;
  const auto [variance, freedom] = finalists().forecast(times_targets, times_seeds);
  return (t_quantile(freedom, tail_of_one_test / correction()) +
          t_quantile(freedom, share_missed)) *
         std::sqrt(2 * variance);
}

std::vector<std::string> Comparison::rivals_of_leader() const {
  std::vector<std::string> rivals = later_ ? later_->rivals_of_leader() : decltype(rivals)();
  const Noise noise = measure_noise({});
  for (const std::string& method :
       methods_ | std::views::drop(later_ ? later_->methods_.size() : 1)) {
    if (!difference(noise, methods_.front(), method, 1).is_above_zero()) rivals.push_back(method);
  }
  return rivals;
}

std::optional<std::string> Comparison::winner() const {
  if (methods_.size() < 2 || finalists().count_distinct(&Cell::seed) < 2 ||
      !rivals_of_leader().empty())
    return std::nullopt;
  return methods_.front();
}

}  // namespace domsweep::stats
