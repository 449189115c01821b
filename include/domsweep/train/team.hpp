#pragma once

#include <ATen/core/Tensor.h>

#include "domsweep/core/stop.hpp"
#include "domsweep/nn/device.hpp"

namespace domsweep::train {

/// An asynchronous, in-place all-reduce of fp32 tensors. All members must start the same sums in
/// the same order.
class AllReduce {
 public:
  virtual ~AllReduce() = default;

  virtual void start(const at::Tensor& values) = 0;

  /// Work from now on sees every sum started so far.
  virtual void finish() = 0;
};

/// The ranks that share one fine-tune. This base class is a team of one.
class Team : public AllReduce {
 public:
  virtual std::size_t rank() const { return 0; }
  virtual std::size_t size() const { return 1; }

  /// A barrier for all members, who must be at the same `step`. Returns whether any raised `flag`.
  /// If one has failed or been asked to stop, it throws on all, so that none is left in a sum.
  virtual bool meet(std::int64_t /*step*/, bool flag) {
    throw_if_stop_requested();
    return flag;
  }

  void start(const at::Tensor& /*values*/) override {}
  void finish() override {}
};

inline Team& alone() {
  static Team team;
  return team;
}

class KeptRunners;

/// Where a model runs, and with whom.
struct Compute {
  nn::Device device;
  Team* team = &alone();
  std::int64_t values_per_bucket = 1 << 22;
  std::shared_ptr<KeptRunners> kept_runners;  ///< May be null.
  bool int8 = false;  ///< For inference, in the encoder's dense layers. Only a CPU has it.
};

}  // namespace domsweep::train
