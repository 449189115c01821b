#include "jobs/tasks/distance.hpp"

#include <algorithm>
#include <numeric>

#include "domsweep/nn/vectors.hpp"
#include "domsweep/stats/transport.hpp"
#include "jobs/tasks/embedding.hpp"

namespace domsweep::jobs {
namespace {

constexpr sweep::TaskKind distance_kind{.name = "distance", .version = 1};
constexpr double flops_per_pair = 1e4;

/// The pool's sample is as large as this many domains' at most, which bounds time and memory.
constexpr std::size_t most_pooled_domains = 7;

/// The first rows of some stored embeddings.
struct Sample {
  std::vector<sweep::TaskId> shards;
  std::vector<std::size_t> rows;  ///< From each.

  std::size_t size() const { return std::reduce(rows.begin(), rows.end()); }

  acquire::Rows vectors_in(sweep::Inputs inputs) const {
    acquire::Rows vectors;
    for (std::size_t shard = 0; shard < rows.size(); ++shard) {
      const auto& values = store::field<Matrix>(*inputs[shard], "values");
      for (std::size_t row = 0; row < rows[shard]; ++row) vectors.push_back(values.row(row));
    }
    return vectors;
  }
};

sweep::TaskId add_distance(sweep::TaskGraph& graph, const Sample& from, const Sample& to,
                           std::string title) {
  std::vector<sweep::TaskId> inputs = from.shards;
  inputs.insert(inputs.end(), to.shards.begin(), to.shards.end());
  return graph.add({.kind = distance_kind,
                    .settings = digest_of(from.rows, to.rows),
                    .inputs = std::move(inputs),
                    .title = std::move(title),
                    .cost = flops_per_pair * static_cast<double>(from.size() * to.size()),
                    .run = [from, to](sweep::Inputs shards, const sweep::Saved&) {
                      const Matrix costs = nn::pairwise_distances(
                          to.vectors_in(shards.last(to.shards.size())), from.vectors_in(shards));
                      return store::Record{{"distance", stats::transport_cost(costs)}};
                    }});
}

}  // namespace

Distances add_distances(sweep::TaskGraph& graph, const Materials& materials, const Target& target,
                        acquire::Embedding kind) {
  const std::size_t most_rows = materials.study.grid.distance_rows;
  const auto sample_of = [&](std::size_t domain, std::size_t wanted, Sample sample = {}) {
    for (RowSet& shard : pool_shards(materials.corpus, domain)) {
      if (wanted == 0) break;
      wanted -= sample.rows.emplace_back(std::min(wanted, shard.size()));
      sample.shards.push_back(add_embeddings(graph, materials, kind, target,
                                             materials.study.seeds.front(), std::move(shard)));
    }
    return sample;
  };
  const auto title = [&](const std::string& other) {
    return fmt::format("the distance from {} to {}", target.name, other);
  };

  const Sample own = sample_of(target.train.domain, most_rows);
  const std::size_t pooled_rows = std::clamp<std::size_t>(
      most_rows * most_pooled_domains / target.sources.size(), 1, most_rows);
  Sample pool;
  std::vector<sweep::TaskId> to_sources;
  for (const Source& source : target.sources) {
    const Sample other = sample_of(source.rows.domain, most_rows);
    // One order for both directions, so that two targets share the task.
    const bool swapped = source.rows.domain < target.train.domain;
    to_sources.push_back(add_distance(graph, swapped ? other : own, swapped ? own : other,
                                      title(materials.domain_name(source.rows))));
    pool = sample_of(source.rows.domain, pooled_rows, std::move(pool));
  }
  return {std::move(to_sources), add_distance(graph, own, pool, title("its pool"))};
}

}  // namespace domsweep::jobs
