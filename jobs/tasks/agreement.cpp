#include "jobs/tasks/agreement.hpp"

#include "domsweep/stats/kendall.hpp"
#include "jobs/outputs/table.hpp"
#include "jobs/tasks/ranking.hpp"

namespace domsweep::jobs {
namespace {

constexpr sweep::TaskKind agreement_kind{.name = "agreement", .version = 1};
constexpr double flops_per_compared_row = 1e3;

std::optional<stats::Ordering> ordering_of(const store::Record& ranking, const Target& target) {
  if (ranking.contains("undefined")) return std::nullopt;
  const auto [rows, scores, places] = ranking_in(ranking, target);
  std::vector<std::uint32_t> levels(rows.size());
  for (std::size_t i = 0; i < rows.size(); ++i) levels[rows[i]] = places[i];
  return stats::Ordering(std::move(levels));
}

store::Record compare(const Target& target, sweep::Inputs rankings) {
  std::vector<std::optional<stats::Ordering>> orderings;
  for (const auto& ranking : rankings) orderings.push_back(ordering_of(*ranking, target));
  const std::size_t count = orderings.size();
  std::vector<double> taus(count * count, blank);
  for (std::size_t i = 0; i < count; ++i) {
    throw_if_stop_requested();
    for (std::size_t j = 0; j < i; ++j) {
      if (orderings[i] && orderings[j])
        taus[(i * count) + j] = taus[(j * count) + i] = orderings[i]->tau(*orderings[j]);
    }
  }
  return {{"tau", taus}};
}

}  // namespace

sweep::TaskId add_agreement(sweep::TaskGraph& graph, const Target& target, std::size_t seed,
                            std::vector<sweep::TaskId> rankings) {
  const auto rows = static_cast<double>(rankings.size() * rankings.size() * target.pool_size());
  return graph.add({.kind = agreement_kind,
                    .inputs = std::move(rankings),
                    .title = fmt::format("{}: compare the rankings, seed {}", target.name, seed),
                    .cost = flops_per_compared_row * rows,
                    .run = [&target](sweep::Inputs inputs, const sweep::Saved&) {
                      return compare(target, inputs);
                    }});
}

}  // namespace domsweep::jobs
