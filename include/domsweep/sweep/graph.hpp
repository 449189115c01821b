#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "domsweep/core/hash.hpp"
#include "domsweep/core/stop.hpp"
#include "domsweep/store/record.hpp"

namespace domsweep::sweep {

using TaskId = std::size_t;

/// The results of a task's `inputs`, then of its `shortcuts`.
using Inputs = std::span<const std::shared_ptr<const store::Record>>;

/// What a task had done when it was last stopped, if it saved that.
using Saved = std::optional<store::Record>;

/// Thrown by a task that is stopped and has work worth saving.
struct Suspended : Stopped {
  explicit Suspended(store::Record work)
      : saved(std::make_shared<store::Record>(std::move(work))) {}

  std::shared_ptr<const store::Record> saved;
};

struct TaskKind {
  const char* name;
  int version;               ///< Raise it when results change, so that no stored one is reused.
  bool shared = false;       ///< Run by all ranks of a group, and not by its leader alone.
  bool scaffolding = false;  ///< An intermediate result: run only if a pending task needs it.
};

/// A pure function. Its key covers its kind, its `settings` and its inputs' keys.
struct Task {
  TaskKind kind;
  Digest settings;  ///< Everything else that can change the result.
  std::vector<TaskId> inputs;

  /// Tasks whose results spare this one some work without changing its result or its key.
  std::vector<TaskId> shortcuts;

  std::string title;
  double cost = 0;  ///< A rough count of floating-point operations.
  std::function<store::Record(Inputs, Saved)> run;
  double bytes = 0;  ///< A rough size of the result.

  /// For a task whose inputs may show that it repeats another's work, though their keys differ. Of
  /// the tasks with one fingerprint, the first runs, and the rest copy its result.
  std::function<Digest(Inputs)> fingerprint;

  std::vector<TaskId> prerequisites() const;
};

/// What a worker is told to do.
struct Order {
  TaskId task = 0;

  /// The first task with its fingerprint, which may be itself. Empty until that is taken.
  std::optional<TaskId> original;
};

/// Tasks in an order in which each follows its prerequisites.
class TaskGraph {
 public:
  /// A task whose key is already here is not added again: that is how methods share work.
  TaskId add(Task task);

  std::size_t size() const { return tasks_.size(); }
  const Task& operator[](TaskId id) const { return tasks_[id]; }

  /// In the store: "<kind>-<key>".
  std::string name_of(TaskId id) const;

  /// Equal on ranks that planned the same work.
  Digest digest() const { return digest_of(keys_); }

 private:
  std::vector<Task> tasks_;
  std::vector<Digest> keys_;
  std::unordered_map<Digest, TaskId> ids_;
};

}  // namespace domsweep::sweep
