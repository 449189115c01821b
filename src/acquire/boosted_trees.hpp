#pragma once

#include <memory>
#include <vector>

#include "domsweep/core/matrix.hpp"

namespace domsweep::acquire {

/// The paper's discriminator: ten small trees, with the two classes weighted equally.
class BoostedTrees {
 public:
  BoostedTrees(const Matrix& features, const std::vector<bool>& positive, int threads);

  std::vector<float> probabilities(const Matrix& features) const;

 private:
  std::shared_ptr<void> booster_;
};

}  // namespace domsweep::acquire
