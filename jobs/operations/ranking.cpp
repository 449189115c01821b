#include "jobs/operations/ranking.hpp"

#include <numeric>

#include "domsweep/core/random.hpp"
#include "domsweep/stats/kendall.hpp"

namespace domsweep::jobs {
namespace {

using store::Integers;

struct Ranker {
  acquire::Ranking operator()(const Rank::ByMethod& how) const {
    acquire::Method method = acquire::method_named(how.name);
    acquire::Evidence evidence = how.evidence.collect(method.needs, context);
    if (how.added) {
      method.first = how.added->first;
      evidence.half_b_size = how.added->half_b_size;
      evidence.dev_size = how.added->dev_size;
    }
    return acquire::rank(method, evidence);
  }

  acquire::Ranking operator()(const Rank::Combined& how) const {
    std::vector<acquire::Ranking> parts;
    parts.reserve(how.parts.size());
    for (const Planned<Rank>& part : how.parts) parts.push_back(context[part].ranking(pool));
    return how.sign == config::MethodExpression::fusion_sign
               ? acquire::fuse(parts, how.seed)
               : acquire::allocate(parts[0], parts[1], source_sizes(pool));
  }

  acquire::Ranking operator()(const Rank::Imported& how) const {
    return acquire::sort_pool({how.scores}, acquire::First::highest, how.seed);
  }

  acquire::Ranking operator()(const auto& matching) const {
    return acquire::match_shares(context[matching.inner].ranking(pool),
                                 matching.bins(pool, context));
  }

  const Pool& pool;
  const Context& context;
};

struct PoolFinder {
  const Pool& operator()(const Rank::ByMethod& how) const { return how.evidence.pool; }
  const Pool& operator()(const Rank::Combined& how) const { return how.parts.front()->pool(); }
  const Pool& operator()(const Rank::Imported& how) const { return how.pool; }
  const Pool& operator()(const auto& matching) const { return matching.inner->pool(); }
};

std::optional<stats::Ordering> ordering_of(const Rank::Result& result, const Pool& pool) {
  if (result.no_answer()) return std::nullopt;
  const auto [rows, scores, places] = result.ranking(pool);
  std::vector<std::uint32_t> levels(rows.size());
  for (std::size_t i = 0; i < rows.size(); ++i) levels[rows[i]] = places[i];
  return stats::Ordering(std::move(levels));
}

}  // namespace

const Pool& Rank::pool() const { return std::visit(PoolFinder(), how); }

store::Record Rank::run(Context& context) const {
  acquire::Ranking ranking = std::visit(Ranker{pool(), context}, how);
  const std::vector<std::size_t> rows(ranking.rows.begin(), ranking.rows.end());
  Integers sources;
  Integers positions;
  Integers ids;
  for (const auto& [source, position] : picks_at(rows, source_sizes(pool()))) {
    sources.push_back(static_cast<std::int64_t>(source));
    positions.push_back(static_cast<std::int64_t>(position));
    ids.push_back(pool()[source][position].id());
  }
  return {{"source", sources},
          {"position", positions},
          {"id", ids},
          {"place", std::move(ranking.places)},
          {"score", std::move(ranking.scores)}};
}

acquire::Ranking Rank::Result::ranking(const Pool& pool) const {
  std::vector<std::size_t> first_rows = source_sizes(pool);
  std::exclusive_scan(first_rows.begin(), first_rows.end(), first_rows.begin(), std::size_t{0});
  acquire::Ranking whole{.scores = scores(), .places = get<Integers>("place")};
  for (const Pick& pick : top(whole.places.size()))
    whole.rows.push_back(static_cast<std::int64_t>(first_rows[pick.source] + pick.position));
  return whole;
}

std::vector<Pick> Rank::Result::top(std::size_t budget) const {
  const auto& sources = get<Integers>("source");
  const auto& positions = get<Integers>("position");
  std::vector<Pick> picks(budget);
  for (std::size_t i = 0; i < budget; ++i)
    picks[i] = {static_cast<std::size_t>(sources.at(i)), static_cast<std::size_t>(positions.at(i))};
  return picks;
}

std::vector<std::size_t> Rank::Result::count_taken(std::size_t budget, std::size_t sources) const {
  std::vector<std::size_t> taken(sources);
  if (no_answer()) return taken;
  for (const Pick& pick : top(budget)) ++taken[pick.source];
  return taken;
}

std::vector<Pick> Rank::Result::pick(std::size_t budget, WithinSource within,
                                     std::size_t seed) const {
  std::vector<Pick> best = top(budget);
  if (within == WithinSource::best) return best;

  std::map<std::size_t, std::size_t> wanted;
  for (const Pick& pick : best) ++wanted[pick.source];
  const std::vector<Pick> all = top(get<Integers>("source").size());
  std::vector<std::size_t> order = Random("examples", seed).permutation(all.size());
  if (within == WithinSource::worst) std::ranges::sort(order, std::greater());

  std::vector<Pick> picks;
  for (const std::size_t place : order) {
    if (wanted[all[place].source] == 0) continue;
    --wanted[all[place].source];
    picks.push_back(all[place]);
  }
  return picks;
}

store::Record CompareRankings::run(Context& context) const {
  std::vector<std::optional<stats::Ordering>> orderings;
  orderings.reserve(rankings.size());
  for (const auto& each : rankings) orderings.push_back(ordering_of(context[each], each->pool()));
  const std::size_t count = orderings.size();
  std::vector<double> taus(count * count, std::numeric_limits<double>::quiet_NaN());
  for (std::size_t i = 0; i < count; ++i) {
    throw_if_stop_requested();
    for (std::size_t j = 0; j < i; ++j) {
      if (orderings[i] && orderings[j])
        taus[(i * count) + j] = taus[(j * count) + i] = orderings[i]->tau(*orderings[j]);
    }
  }
  return {{"tau", taus}};
}

}  // namespace domsweep::jobs
