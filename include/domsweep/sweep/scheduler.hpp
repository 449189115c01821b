#pragma once

#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "domsweep/sweep/graph.hpp"

namespace domsweep::sweep {

struct Failure {
  std::string task;
  std::string message;
};

struct Progress {
  std::size_t total = 0;
  std::size_t reused = 0;    ///< Done before this run.
  std::size_t finished = 0;  ///< In this run.
  std::size_t copied = 0;    ///< Of those, from a task with the same fingerprint.
  std::size_t running = 0;
  std::size_t blocked = 0;  ///< Waiting on a task that failed.
  std::vector<Failure> failures;

  /// Done and stored, since they would only end the same way again, but failures all the same.
  /// The job's reducer finds them.
  std::vector<Failure> diverged;

  bool out_of_storage = false;
  double cost_finished = 0;
  double cost_left = 0;
  double cost_running = 0;  ///< Part of what is left.

  /// The sum of this round and the `earlier` ones. `carried` tasks are in both, and count once.
  Progress after(const Progress& earlier, std::size_t carried) const;

  /// Empty while the running tasks outweigh the finished ones, since the time that they have taken
  /// would be charged to those.
  std::optional<double> seconds_in_all(double seconds_so_far) const;

  std::size_t done() const { return reused + finished; }
  std::size_t left() const { return total - done() - blocked - failures.size(); }
};

/// Decides which task runs next. It runs nothing and knows no clock, so any order of events can
/// be replayed in a test.
class Scheduler {
 public:
  Scheduler(const TaskGraph& graph, const std::function<bool(TaskId)>& is_stored);

  /// Call before `start`. If no task waits on another, it may reorder them to end more evenly.
  void balance_for(std::size_t workers);

  /// The ready task with the costliest path to the end or, among those nearly as costly, one whose
  /// input the worker still holds from its `previous` task.
  std::optional<TaskId> start(std::optional<TaskId> previous);

  Order order_for(TaskId task) const { return {task, nodes_[task].original}; }

  /// The task is ready again, unless it must wait for another with this fingerprint.
  void match(TaskId task, const std::string& fingerprint);

  void finish(TaskId task);
  void fail(TaskId task, std::string message);
  void note_out_of_storage() { progress_.out_of_storage = true; }

  /// The task was interrupted, and is ready again.
  void put_back(TaskId task);

  bool is_pending(TaskId task) const { return nodes_[task].pending; }
  const Progress& progress() const { return progress_; }
  const std::vector<TaskId>& finished() const { return finished_; }

 private:
  struct Node {
    std::vector<TaskId> dependents;
    std::size_t unmet = 0;
    double path_cost = 0;
    bool pending = false;
    std::optional<TaskId> original;
  };

  struct Ready {
    double path_cost;
    TaskId task;

    bool operator<(const Ready& other) const {
      return path_cost != other.path_cost ? path_cost > other.path_cost : task < other.task;
    }
  };

  void make_ready(TaskId task) { ready_.insert({nodes_[task].path_cost, task}); }
  void stop_running(TaskId task);
  void retire(TaskId task);
  void block_dependents(TaskId task);

  const TaskGraph& graph_;
  std::vector<Node> nodes_;
  std::set<Ready> ready_;
  std::map<std::string, TaskId> originals_;  ///< By fingerprint.
  Progress progress_;
  std::vector<TaskId> finished_;
};

}  // namespace domsweep::sweep
