#include "jobs/tasks/ranking.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "domsweep/config/method_names.hpp"
#include "domsweep/core/random.hpp"
#include "jobs/tasks/matching.hpp"
#include "jobs/tasks/task_model.hpp"

namespace domsweep::jobs {
namespace {

using store::escape_name;
using store::field;
using store::Integers;

constexpr sweep::TaskKind ranking_kind{.name = "ranking", .version = 2};
constexpr double flops_per_ranked_row = 1e6;

store::Record to_record(const Materials& materials, const Target& target,
                        acquire::Ranking ranking) {
  const std::vector<Pick> pool = target.picks();
  Integers sources;
  Integers positions;
  Integers ids;
  for (const std::int64_t row : ranking.rows) {
    sources.push_back(static_cast<std::int64_t>(pool[row].source));
    positions.push_back(static_cast<std::int64_t>(pool[row].position));
    ids.push_back(target.row_at(pool[row]).in(materials.corpus).id());
  }
  return {{"source", sources},
          {"position", positions},
          {"id", ids},
          {"place", std::move(ranking.places)},
          {"score", std::move(ranking.scores)}};
}

std::vector<std::size_t> source_sizes(const Target& target) {
  std::vector<std::size_t> sizes(target.sources.size());
  std::ranges::transform(target.sources, sizes.begin(),
                         [](const Source& source) { return source.rows.size(); });
  return sizes;
}

/// What differs between the kinds of ranking task.
struct Ranker {
  Digest settings;
  std::vector<sweep::TaskId> inputs;
  std::function<acquire::Ranking(sweep::Inputs)> rank;
};

Ranker by_evidence(const acquire::Method& method, const EvidencePlan& plan) {
  return {plan.digest_for(method), plan.inputs(), [&method, plan](sweep::Inputs results) {
            return acquire::rank(method, plan.collect(results));
          }};
}

Ranker by_combining(char sign, std::vector<sweep::TaskId> parts, const Target& target,
                    std::size_t seed) {
  return {digest_of(sign, seed), std::move(parts), [sign, &target, seed](sweep::Inputs results) {
            std::vector<acquire::Ranking> rankings;
            for (const auto& result : results) rankings.push_back(ranking_in(*result, target));
            return sign == config::fusion_sign
                       ? acquire::fuse(rankings, seed)
                       : acquire::allocate(rankings[0], rankings[1], source_sizes(target));
          }};
}

Ranker by_matching(sweep::TaskId inner, Matching matching, const Target& target) {
  matching.inputs.push_back(inner);
  return {matching.settings, std::move(matching.inputs),
          [&target, bins = std::move(matching.bins)](sweep::Inputs results) {
            return acquire::match_shares(ranking_in(*results.back(), target),
                                         bins(results.first(results.size() - 1)));
          }};
}

Ranker find_ranker(sweep::TaskGraph& graph, const Materials& materials, const Target& target,
                   const RankingRequest& request, Exhibits& exhibits) {
  const std::string& method = request.method;
  const auto add_part = [&](const std::string& part) {
    return add_ranking(graph, materials, target, request.of(part), exhibits);
  };

  if (const std::string inner = config::unwrap_method(method).inner; inner != method) {
    const sweep::TaskId ranking = add_part(inner);
    return by_matching(ranking, plan_matching(graph, materials, target, request), target);
  }
  for (const char sign : {config::allocation_sign, config::fusion_sign}) {
    if (method.find(sign) == std::string::npos) continue;
    std::vector<sweep::TaskId> parts;
    std::ranges::transform(config::split_method(method, {&sign, 1}), std::back_inserter(parts),
                           add_part);
    return by_combining(sign, std::move(parts), target, request.method_seed());
  }
  return by_evidence(acquire::method_named(method),
                     EvidencePlan(graph, materials, target, request, exhibits));
}

}  // namespace

sweep::TaskId add_ranking(sweep::TaskGraph& graph, const Materials& materials, const Target& target,
                          const RankingRequest& request, Exhibits& exhibits) {
  const std::string& method = request.method;
  const std::size_t seed = request.seed;
  Ranker ranker = find_ranker(graph, materials, target, request, exhibits);

  const auto run = [&materials, &target, rank = std::move(ranker.rank)](sweep::Inputs results,
                                                                        const sweep::Saved&) {
    for (const auto& result : results) require_converged(*result);
    try {
      return to_record(materials, target, rank(results));
    } catch (const acquire::Undefined& reason) {
      return store::Record{{"undefined", reason.what()}};
    }
  };
  return exhibits[fmt::format("rankings/{}/{}/{}", escape_name(target.name), escape_name(method),
                              seed)] =
             graph.add({.kind = ranking_kind,
                        .settings = ranker.settings,
                        .inputs = std::move(ranker.inputs),
                        .title = fmt::format("{}: rank by {}, seed {}", target.name, method, seed),
                        .cost = flops_per_ranked_row * static_cast<double>(target.pool_size()),
                        .run = run});
}

acquire::Ranking ranking_in(const store::Record& record, const Target& target) {
  if (record.contains("undefined"))
    throw acquire::Undefined("{}", field<std::string>(record, "undefined"));
  std::vector<std::size_t> first_rows = source_sizes(target);
  std::exclusive_scan(first_rows.begin(), first_rows.end(), first_rows.begin(), std::size_t{0});
  acquire::Ranking ranking{.scores = field<std::vector<float>>(record, "score"),
                           .places = field<Integers>(record, "place")};
  for (const Pick& pick : top_picks(record, ranking.places.size()))
    ranking.rows.push_back(static_cast<std::int64_t>(first_rows[pick.source] + pick.position));
  return ranking;
}

std::vector<std::size_t> count_taken(const store::Record& ranking, const Target& target,
                                     std::size_t budget) {
  std::vector<std::size_t> taken(target.sources.size());
  for (const Pick& pick : top_picks(ranking, ranking.contains("undefined") ? 0 : budget))
    ++taken[pick.source];
  return taken;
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
  if (budget == 0) return {};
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
