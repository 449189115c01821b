#pragma once

#include <memory>

#include "domsweep/acquire/method.hpp"

namespace domsweep::acquire {

/// The paper's discriminator, of ten small trees. The features are binned once, with no regard to
/// labels, since that takes longer than all the fits.
class BoostedTrees {
 public:
  BoostedTrees(const Rows& features, const std::vector<bool>& positive, int threads);

  /// Every row's probability, from a fit in which those of weight 0 take no part.
  std::vector<float> fit_and_predict(const std::vector<float>& weights) const;

 private:
  std::shared_ptr<void> matrix_;
  int threads_;
};

}  // namespace domsweep::acquire
