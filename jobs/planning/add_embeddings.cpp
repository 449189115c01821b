#include "jobs/planning/add_embeddings.hpp"

#include <numeric>

#include "domsweep/core/wording.hpp"
#include "jobs/planning/add_training.hpp"

namespace domsweep::jobs {
namespace {

constexpr double flops_per_hashed_row = 1e6;
constexpr double flops_per_pair = 1e4;

/// The pooled sample holds at most this many domains' worth of rows, to bound time and memory.
constexpr std::size_t most_pooled_domains = 7;

/// The first rows of some embeddings.
struct Sample {
  std::vector<Planned<Embed>> shards;
  std::vector<std::size_t> rows;  ///< From each.

  double size() const { return std::reduce(rows.begin(), rows.end(), 0.0); }
};

}  // namespace

Planned<Embed> add_embeddings(sweep::TaskGraph& graph, const Materials& materials,
                              acquire::Embedding kind, const Target& target, std::size_t seed,
                              const RowSet& rows) {
  const std::string& domain = materials.domain_name(rows);
  if (acquire::is_sentence_embedding(kind)) {
    const double flops_per_row = materials.models.sentence
                                     ? materials.sentence_lengths[rows.domain].flops_per_row
                                     : flops_per_hashed_row;
    Embed embed{Embed::Frozen{materials.sentence_model(), kind}, rows.texts()};
    if (materials.models.sentence) embed.int8 = materials.int8_for(*materials.models.sentence);
    return materials.add(graph, embed,
                         {fmt::format("embed {} of {}", count_of(rows.size(), "row"), domain),
                          flops_per_row * static_cast<double>(rows.size()),
                          bytes_of_vectors(rows, materials.sentence_model().width())});
  }
  const RowSet& trained_on = kind == acquire::Embedding::task ? target.half_a : target.labelled;
  const Planned<FineTune> model = add_model(graph, materials, trained_on, seed);
  return materials.add(
      graph, Embed{model, rows.texts(), materials.int8_for(materials.models.task)},
      {fmt::format("embed {} after: {}", domain, graph[model.task].title), materials.flops(rows),
       bytes_of_vectors(rows, materials.models.task.config.width)});
}

Distances add_distances(sweep::TaskGraph& graph, const Materials& materials, const Target& target,
                        acquire::Embedding kind) {
  const std::size_t most_rows = materials.study.grid.distance_rows;
  const auto sample_of = [&](std::size_t domain, std::size_t wanted, Sample sample = {}) {
    for (const RowSet& shard : pool_shards(materials.corpus, domain)) {
      if (wanted == 0) break;
      wanted -= sample.rows.emplace_back(std::min(wanted, shard.size()));
      sample.shards.push_back(
          add_embeddings(graph, materials, kind, target, materials.study.seeds.front(), shard));
    }
    return sample;
  };
  const auto between = [&](const Sample& from, const Sample& to, const std::string& other) {
    return materials.add(graph, Distance{from.shards, to.shards, from.rows, to.rows},
                         {fmt::format("the distance from {} to {}", target.name, other),
                          flops_per_pair * from.size() * to.size()});
  };

  const Sample own = sample_of(target.train.domain, most_rows);
  const std::size_t pooled_rows = std::clamp<std::size_t>(
      most_rows * most_pooled_domains / target.sources.size(), 1, most_rows);
  Sample pool;
  std::vector<Planned<Distance>> to_sources;
  for (const RowSet& source : target.sources) {
    const Sample other = sample_of(source.domain, most_rows);
    // One order for both directions, so that two targets share the task.
    const bool swapped = source.domain < target.train.domain;
    to_sources.push_back(
        between(swapped ? other : own, swapped ? own : other, materials.domain_name(source)));
    pool = sample_of(source.domain, pooled_rows, std::move(pool));
  }
  return {std::move(to_sources), between(own, pool, "its pool")};
}

}  // namespace domsweep::jobs
