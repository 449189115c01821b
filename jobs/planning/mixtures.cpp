#include "jobs/planning/mixtures.hpp"

#include <cmath>

namespace domsweep::jobs {
namespace {

void extend(Mixture& prefix, std::size_t sources_left, std::size_t rows_left, std::size_t increment,
            std::vector<Mixture>& all) {
  if (sources_left == 0) {
    if (rows_left == 0) all.push_back(prefix);
    return;
  }
  for (std::size_t rows = sources_left == 1 ? rows_left : 0; rows <= rows_left; rows += increment) {
    prefix.push_back(rows);
    extend(prefix, sources_left - 1, rows_left - rows, increment, all);
    prefix.pop_back();
  }
}

}  // namespace

double count_mixtures(std::size_t sources, std::size_t steps) {
  double count = sources == 0 ? 0 : 1;
  for (std::size_t i = 1; i < sources; ++i) {
    count = std::round(count * static_cast<double>(steps + i) / static_cast<double>(i));
  }
  return count;
}

Mixture split_evenly(std::size_t sources, std::size_t rows) {
  Mixture mixture(sources, rows / sources);
  for (std::size_t source = 0; source < rows % sources; ++source) ++mixture[source];
  return mixture;
}

std::vector<Mixture> list_mixtures(std::size_t sources, std::size_t steps, std::size_t increment) {
  std::vector<Mixture> all;
  Mixture prefix;
  extend(prefix, sources, steps * increment, increment, all);
  return all;
}

}  // namespace domsweep::jobs
