#pragma once

#include <map>
#include <memory>
#include <string>

#include "domsweep/store/store.hpp"
#include "domsweep/sweep/graph.hpp"

namespace domsweep::sweep {

struct Outcome {
  enum class Kind : unsigned char {
    finished,
    fingerprinted,  ///< The message is the fingerprint. The task has yet to run.
    failed,
    interrupted,
    not_stored,  ///< As on a full disk, where further work would be lost too.
  };

  Kind kind = Kind::finished;
  std::string message;
};

/// Runs tasks from the store into the store.
class Worker {
 public:
  /// It waits up to `patience` for an input's file to appear.
  Worker(const TaskGraph& graph, const store::Store& store, std::chrono::seconds patience = {})
      : graph_(graph), store_(store), patience_(patience) {}

  /// The task's result, from its stored inputs and anything that it saved. Writes nothing.
  store::Record compute(TaskId task);

  /// Stores what `produce` gives or saves, unless the task is done, is a copy, or must first give
  /// its fingerprint. No exception gets past it.
  Outcome run(const Order& order, const std::function<store::Record()>& produce);

 private:
  store::Record load(TaskId task) const;
  std::vector<std::shared_ptr<const store::Record>> inputs_of(TaskId task);
  std::string saved_name(TaskId task) const { return "unfinished-" + graph_.name_of(task); }
  void save(TaskId task, const store::Record& saved) const;

  const TaskGraph& graph_;
  const store::Store& store_;
  std::chrono::seconds patience_;
  std::map<TaskId, std::shared_ptr<const store::Record>> loaded_;  ///< The last task's inputs.
};

inline std::function<bool(TaskId)> stored_in(const store::Store& store, const TaskGraph& graph) {
  return [&](TaskId task) { return store.has(graph.name_of(task)); };
}

}  // namespace domsweep::sweep
