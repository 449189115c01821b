#include "jobs/mixtures.hpp"

#include <cmath>

namespace domsweep::jobs {
namespace {

void extend(Mixture& mixture, std::size_t source, std::size_t rows_left, std::size_t increment,
            std::vector<Mixture>& all) {
  if (source + 1 == mixture.size()) {
    mixture[source] = rows_left;
    all.push_back(mixture);
    return;
  }
  for (std::size_t rows = 0; rows <= rows_left; rows += increment) {
    mixture[source] = rows;
    extend(mixture, source + 1, rows_left - rows, increment, all);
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

std::vector<Mixture> list_mixtures(std::size_t sources, std::size_t steps, std::size_t increment) {
  std::vector<Mixture> all;
  Mixture mixture(sources);
  if (sources > 0) extend(mixture, 0, steps * increment, increment, all);
  return all;
}

}  // namespace domsweep::jobs
