#include "packing.hpp"

#include <algorithm>
#include <queue>

namespace domsweep::sweep {
namespace {

constexpr double worthwhile_share = 0.99;

/// Gives each task in turn to the first free worker. Appends their starts, and returns the end.
double deal(std::span<const double> costs, std::size_t workers, std::vector<double>& starts) {
  std::priority_queue free_at{std::greater(), std::vector<double>(workers, 0)};
  double end = 0;
  for (const double cost : costs) {
    starts.push_back(free_at.top());
    free_at.pop();
    free_at.push(starts.back() + cost);
    end = std::max(end, starts.back() + cost);
  }
  return end;
}

}  // namespace

std::optional<std::vector<double>> pack_uneven_rounds(std::span<const double> costs,
                                                      std::size_t workers) {
  const std::size_t rounds = costs.size() / workers;
  const std::size_t with_one_more = costs.size() % workers;
  std::vector<double> starts;
  const double longest_first_end = deal(costs, workers, starts);

  starts.clear();
  const std::size_t dearest = rounds * (workers - with_one_more);
  double end = deal(costs.first(dearest), workers - with_one_more, starts);
  end = std::max(end, deal(costs.subspan(dearest), with_one_more, starts));
  if (end >= worthwhile_share * longest_first_end) return std::nullopt;
  for (double& start : starts) start = end - start;
  return starts;
}

}  // namespace domsweep::sweep
