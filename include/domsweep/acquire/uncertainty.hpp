#pragma once

#include <array>
#include <span>
#include <string>

namespace domsweep::acquire {

/// The softmax over all of one row's possible answers, taken in one at a time.
class Softmax {
 public:
  void add(double logit);

  /// Confidence, entropy and energy.
  std::array<float, 3> uncertainty() const;

 private:
  double largest_ = 0;
  double total_ = 0;     ///< Of exp(logit - largest).
  double weighted_ = 0;  ///< The same, times (logit - largest).
};

inline constexpr std::size_t entropy_column = 1;
inline constexpr std::size_t dropout_passes = 20;

/// One minus the share of votes for the commonest answer.
float variation_ratio(std::span<const std::string> votes);

}  // namespace domsweep::acquire
