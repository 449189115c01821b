#include "jobs/learn/probe.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>
#include <utility>

#include "jobs/learn/lbfgs.hpp"
#include "jobs/problems/problem.hpp"

namespace domsweep::jobs {
namespace {

/// The constant column that carries the biases. They are penalized like any weight, so that a class
/// with no rows still has a finite optimum.
constexpr float bias_column = 1;

constexpr float out_of_reach = 1000;

struct Standardized {
  explicit Standardized(const Matrix& vectors) : mean(vectors.columns) {
    const auto count = static_cast<double>(vectors.rows());
    for (std::size_t i = 0; i < vectors.values.size(); ++i)
      mean[i % mean.size()] += vectors.values[i] / count;
    double squares = 0;
    for (std::size_t i = 0; i < vectors.values.size(); ++i)
      squares += std::pow(vectors.values[i] - mean[i % mean.size()], 2);
    scale = squares > 1e-12 ? std::sqrt(count / squares) : 1;

    add(vectors);
  }

  void add(const Matrix& vectors) {
    std::vector<float> row(mean.size() + 1, bias_column);
    for (const auto vector : vectors.row_views()) {
      for (std::size_t i = 0; i < mean.size(); ++i)
        row[i] = static_cast<float>((vector[i] - mean[i]) * scale);
      rows.append(row);
    }
  }

  Probe on_raw_vectors(const Matrix& fitted) const {
    Probe probe{.weights = {mean.size()}};
    for (const auto row : fitted.row_views()) {
      double bias = row.back() * bias_column;
      for (std::size_t i = 0; i < mean.size(); ++i)
        bias -= mean[i] * probe.weights.values.emplace_back(row[i] * scale);
      probe.biases.push_back(static_cast<float>(bias));
    }
    return probe;
  }

  std::vector<double> mean;
  double scale;
  Matrix rows;
};

void append_row_weights(const LabelledVectors& rows, double balance, std::size_t total,
                        std::vector<float>& weights) {
  const std::vector<float> by_class = class_weights(rows.classes, rows.class_count, balance);
  for (const std::size_t each : rows.classes)
    weights.push_back(by_class[each] *
                      (static_cast<float>(total) / static_cast<float>(rows.classes.size())));
}

/// `add_loss` turns a row's logits into their gradient, and adds its loss.
Probe fit_to_loss(const Standardized& inputs, std::size_t outputs, const auto& add_loss) {
  const Matrix columns = inputs.rows.transposed();
  const std::size_t width = inputs.rows.columns;
  const auto objective = [&](const std::vector<float>& point, std::span<float> gradient) {
    Matrix errors = nn::products(inputs.rows, {width, point});
    double loss = nn::dot(point, point) / (2 * Probe::c);
    for (std::size_t row = 0; row < errors.rows(); ++row)
      add_loss(row, errors.mutable_row(row), loss);
    const Matrix slopes = nn::products(errors.transposed(), columns);
    for (std::size_t i = 0; i < point.size(); ++i)
      gradient[i] = slopes.values[i] + static_cast<float>(point[i] / Probe::c);
    return loss;
  };
  return inputs.on_raw_vectors({width, minimize(objective, outputs * width, 1e-3)});
}

}  // namespace

std::vector<float> class_weights(std::span<const std::size_t> classes, std::size_t class_count,
                                 double balance) {
  std::vector<float> weights(class_count);
  for (const std::size_t each : classes) ++weights[each];
  double total = 0;
  for (const float count : weights) total += count > 0 ? std::pow(count, 1 - balance) : 0;
  const double scale = static_cast<double>(classes.size()) / total;
  for (float& each : weights)
    each = static_cast<float>(scale * std::pow(std::max(each, 1.0F), -balance));
  return weights;
}

Probe Probe::fit(const LabelledVectors& rows, double balance, const LabelledVectors& guessed) {
  Standardized inputs(rows.vectors);
  inputs.add(guessed.vectors);
  std::vector<std::size_t> classes;
  std::vector<float> weights;
  for (const LabelledVectors* part : {&rows, &guessed}) {
    classes.insert(classes.end(), part->classes.begin(), part->classes.end());
    append_row_weights(*part, balance, rows.classes.size(), weights);
  }

  return fit_to_loss(
      inputs, rows.class_count, [&](std::size_t row, std::span<float> error, double& loss) {
        const std::size_t truth = classes[row];
        softmax(error, 0, 1, weights[row]);
        loss -= weights[row] * std::log(std::max(error[truth] / weights[row], 1e-30F));
        error[truth] -= weights[row];
      });
}

Probe Probe::fit_each_label(const Matrix& vectors, const Matrix& targets) {
  return fit_to_loss(Standardized(vectors), targets.columns,
                     [&](std::size_t row, std::span<float> errors, double& loss) {
                       for (auto error = errors.begin(); const float target : targets.row(row)) {
                         const double lead = target > 0 ? *error : -*error;
                         loss += std::abs(target) *
                                 (std::max(-lead, 0.0) + std::log1p(std::exp(-std::abs(lead))));
                         *error++ = static_cast<float>(-target / (1 + std::exp(lead)));
                       }
                     });
}

Matrix Probe::logits(nn::Vectors vectors) const {
  Matrix all = nn::products_in_blocks(vectors, weights);
  for (std::size_t i = 0; i < all.values.size(); ++i) all.values[i] += biases[i % biases.size()];
  return all;
}

Matrix held_out_logits(const LabelledVectors& rows, std::span<const std::size_t> folds,
                       double balance, std::size_t fewest_rows) {
  Matrix all{rows.class_count, std::vector<float>(folds.size() * rows.class_count)};
  for (const std::size_t fold : std::set(folds.begin(), folds.end())) {
    LabelledVectors seen{rows.class_count};
    for (std::size_t row = 0; row < rows.classes.size(); ++row) {
      if (row >= folds.size() || folds[row] != fold)
        seen.add(rows.vectors.row(row), rows.classes[row]);
    }
    if (seen.classes.empty()) continue;
    Probe probe = Probe::fit(seen, balance);
    for (std::size_t each = 0; each < rows.class_count; ++each) {
      if (std::cmp_less(std::ranges::count(seen.classes, each), fewest_rows))
        probe.biases[each] -= out_of_reach;
    }
    const Matrix logits = probe.logits(rows.vectors.row_views());
    for (std::size_t row = 0; row < folds.size(); ++row) {
      if (folds[row] == fold) std::ranges::copy(logits.row(row), all.mutable_row(row).begin());
    }
  }
  return all;
}

}  // namespace domsweep::jobs
