#pragma once

#include <atomic>
#include <shared_mutex>

#include "domsweep/cluster/run_graph.hpp"

namespace domsweep::cluster {

/// In decimal: the task's number, then its original's, if that is known.
std::string pack_order(const sweep::Order& order);

/// Sent in place of an order.
inline constexpr std::string_view dismissal;

/// A rank's part in the tasks. It may have several workers, each a thread, on a GPU with a stream.
class RankWork {
 public:
  using NextOrder = std::function<std::string(std::size_t worker)>;
  using Reply = std::function<void(std::size_t worker, const sweep::Outcome&)>;

  RankWork(const RankContext& context, const sweep::TaskGraph& graph, const store::Store& store);

  /// As its group's leader, until every worker is dismissed. This thread is worker 0, and the
  /// others call the two functions from theirs.
  void lead(const NextOrder& next_order, const Reply& reply);
  void follow();

  /// Summed over the workers.
  double task_seconds() const { return task_seconds_; }

 private:
  sweep::Outcome run(std::size_t worker, const sweep::Order& order);
  void track(std::size_t worker, sweep::TaskId task, const std::function<void()>& work);
  store::Record compute(sweep::Worker& runner, sweep::TaskId task) const;
  store::Record compute_with_group(sweep::Worker& runner, sweep::TaskId task) const;

  const RankContext& context_;
  const sweep::TaskGraph& graph_;
  std::vector<sweep::Worker> runners_;  ///< By worker, and then the one that `host_turn_` guards.
  std::mutex host_turn_;
  std::shared_mutex running_;
  std::atomic<double> task_seconds_ = 0;
};

}  // namespace domsweep::cluster
