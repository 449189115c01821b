#include "domsweep/nn/maps.hpp"

#include <ATen/TensorOperators.h>
#include <ATen/ops/cdist.h>
#include <ATen/ops/linalg_eigh.h>
#include <ATen/ops/one_hot.h>
#include <ATen/ops/where.h>
#include <ATen/ops/zeros.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "domsweep/core/random.hpp"
#include "domsweep/core/stop.hpp"
#include "domsweep/nn/host_tensors.hpp"

namespace domsweep::nn {
namespace {

at::Tensor to_tensor(const Matrix& matrix) {
  return view_of(matrix.values)
      .view({-1, static_cast<std::int64_t>(matrix.columns)})
      .to(at::kDouble);
}

/// t-SNE's joint probabilities.
at::Tensor affinities(const at::Tensor& points) {
  const auto count = static_cast<double>(points.size(0));
  const double wanted_entropy = std::log(std::clamp((count - 1) / 3, 1.0, 30.0));
  at::Tensor squares = at::cdist(points, points).square_().to(at::kFloat);
  squares.div_(squares.mean().clamp_min_(1e-30)).fill_diagonal_(1e20);

  // Each point's precision, by bisection of its logarithm.
  const at::Tensor log_precisions = at::zeros({points.size(0), 1});
  at::Tensor chances;
  for (int round = 0; round < 16; ++round) {
    const at::Tensor log_chances = squares.mul(log_precisions.exp().neg_()).log_softmax(1);
    chances = log_chances.exp();
    const at::Tensor entropies = chances.mul(log_chances).sum(1, true).neg_();
    log_precisions.add_(entropies.sub_(wanted_entropy).sign_(), std::ldexp(8, -round));
  }
  return chances.add(chances.t()).div_(2 * count).contiguous();
}

/// Of t-SNE's loss. `places` is [3, points].
at::Tensor tsne_gradient(const at::Tensor& places, const at::Tensor& near, double exaggeration) {
  const std::int64_t count = places.size(1);
  const float* x = places.const_data_ptr<float>();
  const float* y = x + count;
  const float* z = y + count;
  const at::Tensor forces = at::zeros({count, 7});  // Pulls, pushes, and the sum of the kernel.

  for (std::int64_t i = 0; i < count; ++i) {
    const float* affinity = near.const_data_ptr<float>() + (i * count);
    float pull_x = 0;
    float pull_y = 0;
    float pull_z = 0;
    float push_x = 0;
    float push_y = 0;
    float push_z = 0;
    float total = 0;
#pragma omp simd reduction(+ : pull_x, pull_y, pull_z, push_x, push_y, push_z, total)
    for (std::int64_t j = 0; j < count; ++j) {
      const float dx = x[i] - x[j];
      const float dy = y[i] - y[j];
      const float dz = z[i] - z[j];
      const float kernel = 1 / (1 + (dx * dx) + (dy * dy) + (dz * dz));
      pull_x += affinity[j] * kernel * dx;
      pull_y += affinity[j] * kernel * dy;
      pull_z += affinity[j] * kernel * dz;
      push_x += kernel * kernel * dx;
      push_y += kernel * kernel * dy;
      push_z += kernel * kernel * dz;
      total += kernel;
    }
    std::ranges::copy(std::array{pull_x, pull_y, pull_z, push_x, push_y, push_z, total - 1},
                      forces.data_ptr<float>() + (7 * i));
  }
  const at::Tensor pushes = forces.narrow(1, 3, 3) / forces.select(1, 6).sum().clamp_min_(1e-12);
  return forces.narrow(1, 0, 3).mul(exaggeration).sub_(pushes).mul_(4).t();
}

at::Tensor seed_centres(const at::Tensor& points, std::size_t clusters, Random& random) {
  const at::Tensor centres =
      points.new_empty({static_cast<std::int64_t>(clusters), points.size(1)});
  at::Tensor weights = points.new_ones({points.size(0)});
  for (std::int64_t chosen = 0; chosen < centres.size(0); ++chosen) {
    const at::Tensor sums = weights.cumsum(0);
    centres[chosen] = points[sums.lt(sums[-1] * random.uniform()).sum().item<std::int64_t>()];
    weights = at::cdist(points, centres.narrow(0, 0, chosen + 1)).amin(1).square_();
  }
  return centres;
}

}  // namespace

Matrix principal_components(const Matrix& points, std::size_t count) {
  at::Tensor centred = to_tensor(points);
  centred -= centred.mean(0);

  // Through the Gram or the covariance matrix, whichever is smaller.
  const bool are_few = centred.size(0) < centred.size(1);
  const auto [values, vectors] =
      at::linalg_eigh(are_few ? centred.mm(centred.t()) : centred.t().mm(centred));
  const at::Tensor all =
      (are_few ? vectors * values.clamp_min(0).sqrt() : centred.mm(vectors)).flip(1);

  const at::Tensor kept = all.new_zeros({all.size(0), static_cast<std::int64_t>(count)});
  kept.slice(1, 0, all.size(1)).copy_(all.slice(1, 0, kept.size(1)));
  return to_matrix(kept);
}

// The schedule is scikit-learn's.
Matrix tsne(const Matrix& components, std::size_t dimensions) {
  constexpr int early_steps = 250;
  constexpr int all_steps = 750;
  constexpr double early_exaggeration = 12;

  const at::Tensor points = to_tensor(components);
  const at::Tensor near = affinities(points);
  const double rate = std::max(static_cast<double>(points.size(0)) / early_exaggeration / 4, 50.0);

  // A third coordinate of zeros stays so.
  const at::Tensor places = at::zeros({3, points.size(0)});
  const at::Tensor used = places.narrow(0, 0, static_cast<std::int64_t>(dimensions));
  used.copy_(points.t().narrow(0, 0, used.size(0)));
  places.mul_(1e-4).div_(places[0].square().mean().sqrt_().mul_(1e4).clamp_min_(1e-20));

  const at::Tensor velocity = places.new_zeros(places.sizes());
  at::Tensor gains = places.new_ones(places.sizes());
  for (int step = 0; step < all_steps; ++step) {
    throw_if_stop_requested();
    const bool early = step < early_steps;
    const at::Tensor gradient = tsne_gradient(places, near, early ? early_exaggeration : 1);
    gains = at::where(gradient.mul(velocity).lt(0), gains + 0.2, gains * 0.8).clamp_min_(0.01);
    places.add_(velocity.mul_(early ? 0.5 : 0.8).sub_(gains * gradient, rate));
  }
  return to_matrix(used.t());
}

std::vector<std::int64_t> k_means(const Matrix& points, std::size_t clusters, std::uint64_t seed) {
  constexpr int runs = 10;
  constexpr int steps = 100;
  const at::Tensor all = to_tensor(points);
  Random random("k-means", seed);

  at::Tensor best;
  double least_spread = 0;
  for (int run = 0; run < runs; ++run) {
    at::Tensor centres = seed_centres(all, clusters, random);
    for (int step = 0; step < steps; ++step) {
      const at::Tensor members =
          at::one_hot(at::cdist(all, centres).argmin(1), centres.size(0)).t().to(at::kDouble);
      const at::Tensor sizes = members.sum(1, true);
      centres = at::where(sizes.gt(0), members.mm(all) / sizes, centres);
    }
    const auto [distances, nearest] = at::cdist(all, centres).min(1);
    const auto spread = distances.square().sum().item<double>();
    if (run == 0 || spread < least_spread)
      std::tie(best, least_spread) = std::pair(nearest, spread);
  }
  return to_vector<std::int64_t>(best);
}

}  // namespace domsweep::nn
