#pragma once

#include <array>
#include <cstdint>
#include <limits>
#include <span>
#include <string>

namespace domsweep::acquire {

using Uncertainty = std::array<float, 4>;
inline constexpr std::size_t confidence_column = 0;
inline constexpr std::size_t entropy_column = 1;
inline constexpr std::size_t energy_column = 2;
inline constexpr std::size_t margin_column = 3;

/// An online softmax over one row's possible answers.
class Softmax {
 public:
  /// An answer that comes twice, as in two windows, is not its own runner-up.
  void add(double logit, std::int64_t answer);

  /// The argmax; the first, on ties.
  std::int64_t best() const { return best_; }
  Uncertainty uncertainty() const;

 private:
  std::int64_t best_ = 0;
  double largest_ = 0;
  double runner_up_ = -std::numeric_limits<double>::infinity();
  double total_ = 0;     ///< Of exp(logit - largest).
  double weighted_ = 0;  ///< The same, times (logit - largest).
};

inline constexpr std::size_t dropout_passes = 20;

/// One minus the share of votes for the commonest answer.
float variation_ratio(std::span<const std::string> votes);

/// The variation ratio, the mean entropy and the mutual information of one row's dropout passes.
std::array<float, 3> summarize_passes(std::span<const float> probabilities, std::size_t classes);

}  // namespace domsweep::acquire
