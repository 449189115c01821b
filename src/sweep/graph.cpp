#include "domsweep/sweep/graph.hpp"

#include <utility>

namespace domsweep::sweep {

std::vector<TaskId> Task::prerequisites() const {
  std::vector<TaskId> all = inputs;
  all.insert(all.end(), shortcuts.begin(), shortcuts.end());
  return all;
}

TaskId TaskGraph::add(Task task) {
  std::vector<Digest> input_keys;
  input_keys.reserve(task.inputs.size());
  for (const TaskId input : task.inputs) input_keys.push_back(keys_.at(input));
  const Digest key = digest_of(task.kind.name, task.kind.version, task.settings, input_keys);
  const auto [entry, is_new] = ids_.emplace(key, tasks_.size());
  if (is_new) {
    tasks_.push_back(std::move(task));
    keys_.push_back(key);
  }
  return entry->second;
}

std::string TaskGraph::name_of(TaskId id) const {
  return fmt::format("{}-{}", tasks_[id].kind.name, keys_[id].hex());
}

}  // namespace domsweep::sweep
