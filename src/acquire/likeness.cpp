// Both sets are taken as Gaussians with the pool's covariance, so the log of the ratio is linear. A
// few dozen target rows cannot support more.

#include "likeness.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "domsweep/core/random.hpp"
#include "domsweep/nn/vectors.hpp"

namespace domsweep::acquire {
namespace {

constexpr std::size_t most_sampled_rows = 4000;

/// Ratios are clipped at this quantile, so that a few rows cannot dominate.
constexpr double capped_quantile = 0.9;

struct Centred {
  Centred(const Rows& all, std::uint64_t seed) : mean(all.front().size()) {
    std::vector<std::size_t> sample = Random("likeness", seed).permutation(all.size());
    sample.resize(std::min(sample.size(), most_sampled_rows));
    for (const std::size_t row : sample) rows.append(all[row]);
    for (std::size_t i = 0; i < rows.values.size(); ++i)
      mean[i % mean.size()] += rows.values[i] / static_cast<float>(sample.size());
    for (std::size_t i = 0; i < rows.values.size(); ++i) rows.values[i] -= mean[i % mean.size()];
  }

  std::vector<float> mean;
  Matrix rows;
};

/// Whitens by the Cholesky factor of the covariance, with its mean variance as a ridge.
class Whitener {
 public:
  explicit Whitener(const Matrix& centred) {
    const Matrix columns = centred.transposed();
    factor_ = nn::products(columns, columns);
    for (float& value : factor_.values) value /= static_cast<float>(centred.rows());
    const std::size_t width = centred.columns;
    const float ridge = 1e-12F + (nn::dot(centred.values, centred.values) /
                                  static_cast<float>(centred.values.size()));
    for (std::size_t i = 0; i < width; ++i) {
      const std::span row = factor_.mutable_row(i);
      substitute(row.first(i));
      row[i] = std::sqrt(row[i] + ridge - nn::dot(row.first(i), row.first(i)));
    }
  }

  float squared_length(std::span<const float> vector) const {
    std::vector white(vector.begin(), vector.end());
    substitute(white);
    return nn::dot(white, white);
  }

  /// Times the inverse of the covariance.
  std::vector<float> solve(std::vector<float> vector) const {
    substitute(vector);
    for (std::size_t i = vector.size(); i-- > 0;) {
      vector[i] /= factor_.row(i)[i];
      for (std::size_t j = 0; j < i; ++j) vector[j] -= factor_.row(i)[j] * vector[i];
    }
    return vector;
  }

 private:
  void substitute(std::span<float> vector) const {
    for (std::size_t i = 0; i < vector.size(); ++i)
      vector[i] =
          (vector[i] - nn::dot(factor_.row(i).first(i), vector.first(i))) / factor_.row(i)[i];
  }

  Matrix factor_;
};

}  // namespace

std::vector<double> density_ratios(const Rows& pool, const Rows& target, std::uint64_t seed) {
  std::vector<double> ratios(pool.size(), 1);
  if (target.size() < 2) return ratios;
  const Centred offered(pool, seed);
  const Centred own(target, seed);
  const Whitener whitener(offered.rows);
  std::vector<float> shift(own.mean.size());
  std::ranges::transform(own.mean, offered.mean, shift.begin(), std::minus());

  // James-Stein shrinkage: subtracts the squared length that sampling noise would give the shift.
  const auto count = static_cast<double>(own.rows.rows());
  double by_chance = 0;
  for (const auto row : own.rows.row_views())
    by_chance += whitener.squared_length(row) / (count * (count - 1));
  const double found = whitener.squared_length(shift);
  if (found <= by_chance) return ratios;

  const std::vector<float> direction = whitener.solve(shift);
  std::ranges::transform(pool, ratios.begin(), [&](std::span<const float> row) {
    return (1 - (by_chance / found)) * nn::dot(row, direction);
  });
  std::vector<double> sorted = ratios;
  const auto cap = sorted.begin() + static_cast<std::ptrdiff_t>(capped_quantile *
                                                                static_cast<double>(sorted.size()));
  std::ranges::nth_element(sorted, cap);
  for (double& ratio : ratios) ratio = std::exp(std::clamp(ratio - *cap, -30.0, 0.0));
  const double mean =
      std::accumulate(ratios.begin(), ratios.end(), 0.0) / static_cast<double>(ratios.size());
  for (double& ratio : ratios) ratio /= mean;
  return ratios;
}

}  // namespace domsweep::acquire
