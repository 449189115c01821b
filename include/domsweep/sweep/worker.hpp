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
    failed,
    interrupted,
    not_stored,  ///< As on a full disk, where further work would be lost too.
  };

  Kind kind = Kind::finished;
  std::string message;
};

/// Runs tasks from the store into the store. No exception of a task's gets past it.
class Worker {
 public:
  Worker(const TaskGraph& graph, const store::Store& store) : graph_(graph), store_(store) {}

  Outcome run(TaskId task);

 private:
  std::vector<std::shared_ptr<const store::Record>> load_inputs(TaskId task);

  const TaskGraph& graph_;
  const store::Store& store_;
  std::map<TaskId, std::shared_ptr<const store::Record>> loaded_;  ///< The last task's inputs.
};

}  // namespace domsweep::sweep
