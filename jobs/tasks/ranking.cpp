#include "jobs/tasks/ranking.hpp"

#include <algorithm>
#include <utility>

#include "jobs/tasks/embedding.hpp"

namespace domsweep::jobs {
namespace {

using store::escape_name;
using store::field;
using store::Integers;

constexpr sweep::TaskKind ranking_kind{.name = "ranking", .version = 1};
constexpr double flops_per_ranked_row = 1e6;

/// Pools are scored and embedded in shards, which spread over the ranks. A shard is cut from the
/// domain's whole pool, so all targets share its embeddings.
constexpr std::size_t shard_rows = 4096;

/// Which of a ranking task's inputs hold what.
struct InputPlaces {
  std::size_t pool_logits = 0;
  std::size_t pool_embeddings = 0;
  std::size_t target_embeddings = 0;
  std::size_t half_b_logits = 0;
};

void for_each_shard(const Materials& materials, const Target& target, const auto& visit) {
  for (const Source& source : target.sources) {
    const std::span pool(materials.corpus.domains[source.rows.domain].pool);
    for (std::size_t first = 0; first < pool.size(); first += shard_rows) {
      const auto shard = pool.subspan(first, std::min(shard_rows, pool.size() - first));
      visit(RowSet(materials.corpus, source.rows.domain, {shard.begin(), shard.end()}),
            first / shard_rows);
    }
  }
}

/// The target's pool, from the shards at the front of `inputs`.
Matrix gather(const Materials& materials, const Target& target, sweep::Inputs inputs) {
  Matrix pool;
  pool.values.reserve(target.pool_size() * field<Matrix>(*inputs[0], "values").columns);
  for (const Source& source : target.sources) {
    for (const std::size_t position : source.pool_positions) {
      const auto& shard = field<Matrix>(*inputs[position / shard_rows], "values");
      pool.append(shard.row(position % shard_rows));
    }
    const std::size_t whole = materials.corpus.domains[source.rows.domain].pool.size();
    inputs = inputs.subspan((whole + shard_rows - 1) / shard_rows);
  }
  return pool;
}

acquire::Evidence collect_evidence(const Materials& materials, const Target& target,
                                   acquire::Needs needs, InputPlaces places, sweep::Inputs inputs) {
  acquire::Evidence evidence{.pool_size = target.pool_size(), .threads = materials.threads};
  if (needs.logits)
    evidence.pool_logits = gather(materials, target, inputs.subspan(places.pool_logits));
  if (needs.embeddings) {
    evidence.pool_embeddings = gather(materials, target, inputs.subspan(places.pool_embeddings));
    evidence.target_embeddings = field<Matrix>(*inputs[places.target_embeddings], "values");
  }
  if (needs.half_b_errors) {
    const Integers predicted =
        predicted_classes(field<Matrix>(*inputs[places.half_b_logits], "values"));
    for (std::size_t row = 0; row < predicted.size(); ++row) {
      evidence.half_b_errors.push_back(predicted[row] != target.half_b.classes[row]);
    }
  }
  return evidence;
}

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
          {"score", std::move(ranking.scores)}};
}

}  // namespace

sweep::TaskId add_ranking(sweep::TaskGraph& graph, const Materials& materials, const Target& target,
                          const acquire::Method& method, std::size_t seed, Exhibits& exhibits) {
  std::vector<sweep::TaskId> inputs;
  InputPlaces places;
  Hasher settings;
  settings.add(digest_of(method.name, method.version, seed));
  for (const Source& source : target.sources) settings.add(source.rows.texts);

  if (method.needs.logits) {
    const sweep::TaskId model = add_model(graph, materials, target.train, seed);
    for_each_shard(materials, target, [&](RowSet shard, std::size_t /*number*/) {
      inputs.push_back(add_logits(graph, materials, model, std::move(shard)));
    });
  }
  if (method.needs.embeddings) {
    const auto embed = [&](RowSet rows, std::string_view part) {
      const std::string name =
          fmt::format("embeddings/{}/{}", escape_name(materials.domain_name(rows)), part);
      inputs.push_back(exhibits[name] = add_embeddings(graph, materials, std::move(rows)));
    };
    places.pool_embeddings = inputs.size();
    for_each_shard(materials, target, [&](RowSet shard, std::size_t number) {
      embed(std::move(shard), fmt::format("pool_{:04}", number));
    });
    places.target_embeddings = inputs.size();
    embed(target.train, "train");
  }
  if (method.needs.half_b_errors) {
    places.half_b_logits = inputs.size();
    inputs.push_back(add_logits(graph, materials, add_model(graph, materials, target.half_a, seed),
                                target.half_b));
    settings.add(target.half_b.texts_and_classes);
  }

  const auto run = [&materials, &target, &method, seed, places](sweep::Inputs results,
                                                                const sweep::Saved&) {
    acquire::Evidence evidence = collect_evidence(materials, target, method.needs, places, results);
    evidence.seed = seed;
    try {
      return to_record(materials, target, acquire::rank(method, evidence));
    } catch (const acquire::Undefined& reason) {
      return store::Record{{"undefined", reason.what()}};
    }
  };
  return exhibits[fmt::format("rankings/{}/{}/{}", escape_name(target.name), method.name, seed)] =
             graph.add(
                 {.kind = ranking_kind,
                  .settings = settings.digest(),
                  .inputs = std::move(inputs),
                  .title = fmt::format("{}: rank by {}, seed {}", target.name, method.name, seed),
                  .cost = flops_per_ranked_row * static_cast<double>(target.pool_size()),
                  .run = run});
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
