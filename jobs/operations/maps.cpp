#include "jobs/operations/maps.hpp"

#include "domsweep/core/random.hpp"
#include "domsweep/nn/maps.hpp"
#include "domsweep/nn/vectors.hpp"
#include "domsweep/text/hashed_embedding.hpp"
#include "jobs/learn/sentence_model.hpp"

namespace domsweep::jobs {
namespace {

Matrix components_of(const Texts& rows) {
  constexpr std::size_t components = 100;
  Matrix features;
  for (const Input& row : rows.inputs()) {
    std::vector<float> values;
    for (const unsigned char pixel : row.pixels()) values.push_back(pixel);
    features.append(values.empty() ? text::hashed_embedding(text_to_embed(row)) : values);
  }
  return nn::principal_components(features, components);
}

}  // namespace

store::Record DrawMap::run(Context& /*context*/) const {
  const Matrix all = components_of(rows);
  Matrix first_two;
  for (std::size_t row = 0; row < all.rows(); ++row) first_two.append(all.row(row).first(2));
  return {{"pca", first_two}, {"tsne", nn::tsne(all, 2)}};
}

store::Record Cluster::run(Context& /*context*/) const {
  const Matrix all = components_of(rows);
  std::vector<std::size_t> order = Random("clustered", seed).permutation(rows.size());
  order.resize(std::min(order.size(), most_rows));
  Matrix sample;
  acquire::Rows sampled;
  for (const std::size_t row : order) sample.append(sampled.emplace_back(all.row(row)));
  const std::vector<std::int64_t> found = nn::k_means(nn::tsne(sample, 3), count, seed);

  store::Integers clusters = nn::nearest(all.row_views(), sampled, 1).rows;
  for (std::int64_t& nearest : clusters) nearest = found[nearest];
  return {{"id", rows.ids()}, {"cluster", clusters}};
}

}  // namespace domsweep::jobs
