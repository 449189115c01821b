#pragma once

#include <map>

#include "domsweep/train/self_check.hpp"
#include "domsweep/train/trainer.hpp"

namespace domsweep::train {

/// A few steps of a small copy of a model on fixed, generated rows, to compare devices by.
class Rehearsal {
 public:
  struct Result {
    at::Tensor values;
    double least_norm = 0;  ///< Smaller values than this are mostly rounding.
  };

  /// By a name fit for a message.
  using Results = std::map<std::string, Result>;

  explicit Rehearsal(const CheckedModel& model);

  Results run(const nn::Device& device) const;

 private:
  void train(bool dropout, const nn::Device& device, Results& results) const;

  std::array<std::unique_ptr<nn::Model>, 2> models_;  ///< Without dropout, and with it.
  at::Tensor weights_;
  std::vector<std::vector<TokenId>> texts_;
  Examples examples_;
};

}  // namespace domsweep::train
