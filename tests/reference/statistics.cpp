#include "statistics.hpp"

#include "domsweep/nn/vectors.hpp"
#include "domsweep/stats/kendall.hpp"
#include "domsweep/stats/race.hpp"
#include "domsweep/stats/transport.hpp"

namespace domsweep {
namespace {

using Levels = py::array_t<std::uint32_t, py::array::c_style | py::array::forcecast>;
using Key = std::array<std::size_t, 3>;

auto as_tuple(const stats::Interval& interval) {
  return std::tuple(interval.mean, interval.low, interval.high);
}

/// Of each row with every earlier one.
auto kendall_taus(const Levels& rankings) {
  std::vector<stats::Ordering> earlier;
  std::vector<double> taus;
  for (py::ssize_t row = 0; row < rankings.shape(0); ++row) {
    stats::Ordering own({rankings.data(row), rankings.data(row) + rankings.shape(1)});
    for (const stats::Ordering& other : earlier) taus.push_back(own.tau(other));
    earlier.push_back(std::move(own));
  }
  return taus;
}

double wasserstein(const Array& from, const Array& to) {
  return stats::transport_cost(nn::pairwise_distances(rows_of(from), rows_of(to)));
}

/// Units run down, and repeats across.
auto mean_interval(const std::vector<std::vector<double>>& values, std::size_t comparisons) {
  std::vector<stats::Observation> observations;
  for (std::size_t unit = 0; unit < values.size(); ++unit) {
    for (std::size_t repeat = 0; repeat < values[unit].size(); ++repeat)
      observations.push_back({unit, repeat, values[unit][repeat]});
  }
  return as_tuple(stats::mean_interval(observations, comparisons));
}

using ByMethod = std::map<std::string, std::map<Key, double>>;

std::map<std::string, stats::CellScores> cell_scores(const ByMethod& by_method) {
  std::map<std::string, stats::CellScores> scores;
  for (const auto& [method, cells] : by_method) {
    for (const auto& [key, score] : cells) scores[method][{key[0], key[1], key[2]}] = score;
  }
  return scores;
}

stats::Comparison compare(const ByMethod& scores, double grain) {
  return {cell_scores(scores), grain};
}

stats::Comparison compare_race(const ByMethod& scores,
                               const std::map<std::string, std::size_t>& seeds_run, double grain) {
  return stats::Comparison::of_race(cell_scores(scores), seeds_run, grain);
}

auto next_round(const stats::Comparison& runners, std::size_t seeds_run, std::size_t most_seeds) {
  const auto [seeds, methods] = stats::next_round(runners, seeds_run, most_seeds, "random");
  return std::pair(seeds, methods);
}

}  // namespace

void bind_statistics(py::module_& module) {
  module.def("kendall_taus", kendall_taus)
      .def("wasserstein", wasserstein)
      .def("mean_interval", mean_interval)
      .def("seeds_in_first_round", stats::seeds_in_first_round)
      .def("next_round", next_round)
      .def("compare_race", compare_race);
  py::class_<stats::Comparison>(module, "Comparison")
      .def(py::init(&compare))
      .def("methods", &stats::Comparison::methods)
      .def("detectable_gain", &stats::Comparison::detectable_gain)
      .def("winner", &stats::Comparison::winner)
      .def("gain", [](const stats::Comparison& self, const std::string& method) {
        return as_tuple(self.gain(method, "random"));
      });
}

}  // namespace domsweep
