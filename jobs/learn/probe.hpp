#pragma once

#include <cstdint>

#include "domsweep/nn/vectors.hpp"

namespace domsweep::jobs {

struct LabelledVectors {
  void add(std::span<const float> vector, std::size_t its_class) {
    vectors.append(vector);
    classes.push_back(its_class);
  }

  std::size_t class_count = 0;
  Matrix vectors;
  std::vector<std::size_t> classes;
};

/// By class, with a mean of 1 over the rows. At a `balance` of 1 all classes weigh the same, and at
/// 0 all rows do.
std::vector<float> class_weights(std::span<const std::size_t> classes, std::size_t class_count,
                                 double balance);

/// Logistic regression.
struct Probe {
  /// The penalty is that of scikit-learn's C, once the vectors are centred and scaled to a mean
  /// squared length of 1. So one value suits all encoders.
  static constexpr double c = 4;

  /// Rows with guessed classes together weigh as much as the others, however many they are.
  static Probe fit(const LabelledVectors& rows, double balance,
                   const LabelledVectors& guessed = {});

  /// A binary probe for each label. A target is a row's weight, negative if it lacks the label.
  static Probe fit_each_label(const Matrix& vectors, const Matrix& targets);

  Matrix logits(nn::Vectors vectors) const;

  Matrix weights;  ///< A row a class.
  std::vector<float> biases;
};

/// For each of the first rows, its logits under a probe that saw no row of its fold. Rows beyond
/// `folds` are in every training set. A class with under `fewest_rows` there cannot be predicted.
Matrix held_out_logits(const LabelledVectors& rows, std::span<const std::size_t> folds,
                       double balance, std::size_t fewest_rows);

}  // namespace domsweep::jobs
