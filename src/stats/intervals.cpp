#include "domsweep/stats/intervals.hpp"

#include <boost/math/distributions/students_t.hpp>

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>

namespace domsweep::stats {
namespace {

struct Total {
  double sum = 0;
  double count = 0;

  void add(double value) { *this = {sum + value, count + 1}; }
  double mean() const { return sum / count; }
};

using Totals = std::map<std::size_t, Total>;

/// A part of the mean's variance, and the degrees of freedom that it is known with.
struct Variance {
  double value = 0;
  double freedom = 0;
};

double square(double value) { return value * value; }

Variance jackknife(const Totals& groups, const Total& all) {
  if (groups.size() < 2) return {};
  const auto without = [&](const Total& group) {
    return (all.sum - group.sum) / (all.count - group.count);
  };
  Total means;
  for (const auto& [name, group] : groups) means.add(without(group));
  Total spread;
  for (const auto& [name, group] : groups) spread.add(square(without(group) - means.mean()));
  return {(spread.count - 1) * spread.mean(), spread.count - 1};
}

/// The noise that belongs to neither a unit nor a repeat, and that both jackknives count.
double shared_variance(std::span<const Observation> observations, const Totals& units,
                       const Totals& repeats, const Total& all) {
  std::map<std::pair<std::size_t, std::size_t>, double> residuals;
  for (const auto& [unit, repeat, value] : observations) {
    residuals[{unit, repeat}] +=
        value - units.at(unit).mean() - repeats.at(repeat).mean() + all.mean();
  }
  double sum = 0;
  for (const auto& [cell, residual] : residuals) sum += square(residual / all.count);
  return sum * static_cast<double>(units.size() * repeats.size()) /
         static_cast<double>((units.size() - 1) * (repeats.size() - 1));
}

/// With Satterthwaite's degrees of freedom, but never fewer than the units give.
Variance combine(Variance units, Variance repeats, double shared) {
  const double own = std::max(units.value, shared);
  const double excess = std::max(0.0, repeats.value - shared);
  if (excess == 0) return {own, units.freedom};
  const double freedom =
      square(own + excess) / ((square(own) / units.freedom) + (square(excess) / repeats.freedom));
  return {own + excess, std::max(units.freedom, freedom)};
}

}  // namespace

MeanVariance MeanVariance::of(std::span<const Observation> observations) {
  Total all;
  Totals units;
  Totals repeats;
  for (const auto& [unit, repeat, value] : observations) {
    for (Total* total : {&all, &units[unit], &repeats[repeat]}) total->add(value);
  }
  const Variance main = jackknife(units.size() > 1 ? units : repeats, all);
  MeanVariance variance{.mean = all.mean(), .over_units = main.value, .freedom = main.freedom};
  if (units.size() < 2 || repeats.size() < 2) return variance;
  variance.over_repeats = jackknife(repeats, all).value;
  variance.repeats_freedom = static_cast<double>(repeats.size() - 1);
  variance.shared = shared_variance(observations, units, repeats, all);
  return variance;
}

double t_quantile(double freedom, double tail) {
  if (!(freedom > 0)) return std::numeric_limits<double>::quiet_NaN();
  return quantile(complement(boost::math::students_t(freedom), tail));
}

Interval mean_interval(std::span<const Observation> observations, std::size_t comparisons,
                       double grain) {
  const MeanVariance parts = MeanVariance::of(observations);
  const Variance variance = combine({parts.over_units, parts.freedom},
                                    {parts.over_repeats, parts.repeats_freedom}, parts.shared);
  const double tail = (1 - confidence) / 2 / static_cast<double>(comparisons);
  const double of_rounding = square(grain) / 6 / static_cast<double>(observations.size());
  const double reach =
      t_quantile(variance.freedom, tail) * std::sqrt(std::max(variance.value, of_rounding));
  return {parts.mean, parts.mean - reach, parts.mean + reach};
}

}  // namespace domsweep::stats
