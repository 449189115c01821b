#include "jobs/tasks/maps.hpp"

#include "domsweep/core/random.hpp"
#include "domsweep/nn/maps.hpp"
#include "domsweep/nn/vectors.hpp"
#include "domsweep/text/hashed_embedding.hpp"

namespace domsweep::jobs {
namespace {

constexpr sweep::TaskKind map_kind{.name = "map", .version = 1};
constexpr sweep::TaskKind clusters_kind{.name = "clusters", .version = 1};

constexpr std::size_t components = 100;
constexpr double flops_per_mapped_pair = 5e4;

/// Any others join the cluster of their nearest among these.
constexpr std::size_t most_clustered = 3000;

Matrix components_of(const Rows& rows) {
  Matrix features;
  for (const data::Row* row : rows) {
    std::vector<float> values;
    for (const unsigned char pixel : row->pixels) values.push_back(pixel);
    features.append(values.empty()
                        ? text::hashed_embedding(text_to_embed(*row, acquire::Embedding::whole))
                        : values);
  }
  return nn::principal_components(features, components);
}

store::Record draw_map(const Rows& rows) {
  const Matrix all = components_of(rows);
  Matrix first_two;
  for (std::size_t row = 0; row < all.rows(); ++row) first_two.append(all.row(row).first(2));
  return {{"pca", first_two}, {"tsne", nn::tsne(all, 2)}};
}

store::Record find_clusters(const Rows& rows, std::size_t seed) {
  const Matrix all = components_of(rows);
  acquire::Rows every;
  for (std::size_t row = 0; row < all.rows(); ++row) every.push_back(all.row(row));

  std::vector<std::size_t> order = Random("clustered", seed).permutation(rows.size());
  order.resize(std::min(order.size(), most_clustered));
  Matrix sample;
  acquire::Rows sampled;
  for (const std::size_t row : order) sample.append(sampled.emplace_back(all.row(row)));
  const std::vector<std::int64_t> found = nn::k_means(nn::tsne(sample, 3), cluster_count, seed);

  store::Integers clusters = nn::nearest(every, sampled, 1).rows;
  for (std::int64_t& nearest : clusters) nearest = found[nearest];
  return {{"id", ids_of(rows)}, {"cluster", clusters}};
}

double cost_of(std::size_t rows) {
  return flops_per_mapped_pair * static_cast<double>(rows * rows);
}

}  // namespace

sweep::TaskId add_map(sweep::TaskGraph& graph, const Materials& materials, RowSet rows) {
  return graph.add({.kind = map_kind,
                    .settings = rows.texts,
                    .title = "map the first batches",
                    .cost = cost_of(rows.size()),
                    .run = [&materials, set = std::move(rows)](sweep::Inputs, const sweep::Saved&) {
                      return draw_map(materials.rows(set));
                    }});
}

sweep::TaskId add_clusters(sweep::TaskGraph& graph, const Materials& materials, RowSet rows,
                           std::size_t seed) {
  return graph.add(
      {.kind = clusters_kind,
       .settings = digest_of(rows.texts, seed),
       .title = "cluster the pool",
       .cost = cost_of(std::min(rows.size(), most_clustered)),
       .run = [&materials, seed, set = std::move(rows)](sweep::Inputs, const sweep::Saved&) {
         return find_clusters(materials.rows(set), seed);
       }});
}

}  // namespace domsweep::jobs
