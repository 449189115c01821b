#pragma once

#include "domsweep/train/team.hpp"

namespace domsweep::train {

/// All-reduces a flat buffer in buckets from its end, as the backward pass finishes them. The
/// buckets depend only on its size, so members agree on them whatever work each has.
class BucketedSum {
 public:
  BucketedSum(at::Tensor values, const Compute& compute)
      : values_(std::move(values)), compute_(compute), unsent_(values_.size(0)) {}

  /// Nothing from `offset` on will change again.
  void final_from(std::int64_t offset) {
    while (unsent_ > 0) {
      const std::int64_t first = std::max<std::int64_t>(0, unsent_ - compute_.values_per_bucket);
      if (first < offset) return;
      compute_.team->start(values_.slice(0, first, unsent_));
      unsent_ = first;
    }
  }

  void finish() {
    final_from(0);
    compute_.team->finish();
  }

 private:
  at::Tensor values_;
  const Compute& compute_;
  std::int64_t unsent_;
};

}  // namespace domsweep::train
