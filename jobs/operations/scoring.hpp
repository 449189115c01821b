#pragma once

#include "domsweep/acquire/method.hpp"
#include "jobs/operations/training.hpp"

/// The operations that run a fine-tuned model over unlabelled rows.
namespace domsweep::jobs {

struct Predict {
  struct Result : Stored {
    using Stored::Stored;
    const store::Integers& predictions() const { return get<store::Integers>("predictions"); }
    const Matrix& uncertainty() const { return get<Matrix>("values"); }
    const Matrix& probabilities() const { return get<Matrix>("probabilities"); }
  };

  static sweep::TaskKind kind() { return {.name = "readings", .version = 2, .shared = true}; }
  store::Record run(Context& context) const;

  Planned<FineTune> model;
  Texts rows;
  std::optional<bool> in_fp32;  ///< Even on a device that trains in 16 bits.
  std::optional<Int8> int8;
};

/// The temperature that makes a model's confidence in some held-back rows match its score on them.
struct Calibrate {
  struct Result : Stored {
    using Stored::Stored;
    double temperature() const { return get<double>("temperature"); }
  };

  static sweep::TaskKind kind() { return {.name = "calibration", .version = 1, .shared = true}; }
  store::Record run(Context& context) const;

  Planned<FineTune> model;
  LabelledRows rows;
  std::string metric;
  double rows_worth_own_confidence = 0;
};

/// Monte Carlo dropout.
struct DropoutPasses {
  struct Result : Stored {
    using Stored::Stored;
    const Matrix& values() const { return get<Matrix>("values"); }
  };

  enum class Kept : unsigned char { disagreement, probabilities };

  sweep::TaskKind kind() const {
    return {.name = shared_masks ? "samples" : "disagreement", .version = 1, .shared = true};
  }
  std::size_t count() const {
    return shared_masks ? acquire::sampled_passes : acquire::dropout_passes;
  }
  store::Record run(Context& context) const;

  Planned<FineTune> model;
  Texts rows;
  std::size_t seed = 0;

  /// Set if all rows share the same masks in a pass. Otherwise each row has its own, and the result
  /// is its variation ratio and mean entropy.
  std::optional<Kept> shared_masks;
  std::optional<Int8> int8;
};

}  // namespace domsweep::jobs
