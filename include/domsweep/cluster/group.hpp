#pragma once

#include "domsweep/cluster/ranks.hpp"
#include "domsweep/train/team.hpp"

namespace domsweep::cluster {

/// Consecutive ranks that share each task. The first of them, the leader, takes the scheduler's
/// orders and stores the results.
class Group final : public train::Team {
 public:
  /// Collective over `world`. Sums go by NCCL on GPUs and by MPI on CPUs.
  Group(const Ranks& world, int size, const nn::Device& device, double timeout_seconds);

  std::size_t rank() const override { return meetings_.rank(); }
  std::size_t size() const override { return meetings_.size(); }
  bool meet(std::int64_t step, bool flag) override;
  void start(const at::Tensor& values) override;
  void finish() override;

  /// Every member gets the leader's bytes, however long they take to come.
  std::string hear_leader(std::string bytes = {}) const {
    return orders_.broadcast(std::move(bytes));
  }

  /// Runs `work` on every member. If it throws on any, it throws on all.
  void share(const std::function<void()>& work);

  /// Spent waiting for the other members while sharing work.
  double waited_seconds() const { return waited_seconds_; }

 private:
  bool vote(std::int64_t step, bool flag, const std::exception_ptr& error);

  Ranks orders_;
  Ranks meetings_;
  std::unique_ptr<train::AllReduce> sums_;  ///< Null in a group of one.
  bool all_have_left_ = false;              ///< The shared work, through a vote that threw.
  double waited_seconds_ = 0;
};

}  // namespace domsweep::cluster
