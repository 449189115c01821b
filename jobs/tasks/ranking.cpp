#include "jobs/tasks/ranking.hpp"

#include <algorithm>
#include <utility>

#include "domsweep/core/random.hpp"

namespace domsweep::jobs {
namespace {

using store::escape_name;
using store::field;
using store::Integers;

constexpr sweep::TaskKind ranking_kind{.name = "ranking", .version = 2};
constexpr double flops_per_ranked_row = 1e6;

store::Record to_record(const Materials& materials, const Target& target,
                        acquire::Ranking ranking) {
  std::vector<Pick> pool;
  for (std::size_t source = 0; source < target.sources.size(); ++source) {
    for (std::size_t position = 0; position < target.sources[source].rows.size(); ++position) {
      pool.push_back({source, position});
    }
  }
  Integers sources;
  Integers positions;
  Integers ids;
  for (const std::int64_t row : ranking.rows) {
    const RowSet& set = target.sources[pool[row].source].rows;
    sources.push_back(static_cast<std::int64_t>(pool[row].source));
    positions.push_back(static_cast<std::int64_t>(pool[row].position));
    ids.push_back(materials.corpus.domains[set.domain].rows[set.rows[pool[row].position]].id());
  }
  return {{"source", sources},
          {"position", positions},
          {"id", ids},
          {"place", std::move(ranking.places)},
          {"score", std::move(ranking.scores)}};
}

}  // namespace

sweep::TaskId add_ranking(sweep::TaskGraph& graph, const Materials& materials, const Target& target,
                          const acquire::Method& method, std::size_t seed, Exhibits& exhibits) {
  const EvidencePlan plan(graph, materials, target, method.needs, seed, exhibits);
  const auto run = [&materials, &target, &method, plan](sweep::Inputs results,
                                                        const sweep::Saved&) {
    try {
      return to_record(materials, target, acquire::rank(method, plan.collect(results)));
    } catch (const acquire::Undefined& reason) {
      return store::Record{{"undefined", reason.what()}};
    }
  };
  return exhibits[fmt::format("rankings/{}/{}/{}", escape_name(target.name), method.name, seed)] =
             graph.add(
                 {.kind = ranking_kind,
                  .settings = digest_of(method.name, method.version, plan.digest()),
                  .inputs = plan.inputs(),
                  .title = fmt::format("{}: rank by {}, seed {}", target.name, method.name, seed),
                  .cost = flops_per_ranked_row * static_cast<double>(target.pool_size()),
                  .run = run});
}

std::vector<Pick> pick_rows(const store::Record& ranking, std::size_t budget, Examples examples,
                            std::size_t seed) {
  std::vector<Pick> best = top_picks(ranking, budget);
  if (examples == Examples::best) return best;

  std::map<std::size_t, std::size_t> wanted;
  for (const Pick& pick : best) ++wanted[pick.source];
  const std::vector<Pick> all = top_picks(ranking, field<Integers>(ranking, "source").size());
  std::vector<std::size_t> order = Random("examples", seed).permutation(all.size());
  if (examples == Examples::worst) std::ranges::sort(order, std::greater());

  std::vector<Pick> picks;
  for (const std::size_t place : order) {
    if (wanted[all[place].source] == 0) continue;
    --wanted[all[place].source];
    picks.push_back(all[place]);
  }
  return picks;
}

std::vector<Pick> top_picks(const store::Record& ranking, std::size_t budget) {
  const auto& sources = field<Integers>(ranking, "source");
  const auto& positions = field<Integers>(ranking, "position");
  std::vector<Pick> picks;
  picks.reserve(budget);
  for (std::size_t i = 0; i < budget; ++i) {
    picks.push_back(
        {static_cast<std::size_t>(sources.at(i)), static_cast<std::size_t>(positions.at(i))});
  }
  return picks;
}

}  // namespace domsweep::jobs
