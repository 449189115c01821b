#include "domsweep/sweep/scheduler.hpp"

#include <algorithm>
#include <ranges>
#include <utility>

#include "packing.hpp"

namespace domsweep::sweep {
namespace {

constexpr std::size_t candidates_for_reuse = 32;
constexpr double nearly_as_costly = 0.9;

bool share_an_input(const Task& a, const Task& b) {
  return !a.inputs.empty() && !b.inputs.empty() && a.inputs.front() == b.inputs.front();
}

}  // namespace

Progress Progress::after(const Progress& earlier, std::size_t carried) const {
  Progress both = *this;
  both.total = total - carried + earlier.total;
  both.reused = reused - carried + earlier.reused;
  both.finished += earlier.finished;
  both.copied += earlier.copied;
  both.blocked += earlier.blocked;
  both.failures.insert(both.failures.begin(), earlier.failures.begin(), earlier.failures.end());
  both.cost_finished += earlier.cost_finished;
  return both;
}

std::optional<double> Progress::seconds_in_all(double seconds_so_far) const {
  if (cost_finished <= 0 || cost_finished < cost_running) return std::nullopt;
  return seconds_so_far * (1 + (cost_left / cost_finished));
}

Scheduler::Scheduler(const TaskGraph& graph, const std::function<bool(TaskId)>& is_stored)
    : graph_(graph), nodes_(graph.size()) {
  progress_.total = graph.size();
  // Backwards, so that each task already knows whether anything still waits on it.
  for (TaskId id = graph.size(); id-- > 0;) {
    Node& node = nodes_[id];
    node.pending = (!graph[id].kind.scaffolding || !node.dependents.empty()) && !is_stored(id);
    if (!node.pending) {
      ++progress_.reused;
      continue;
    }
    for (const TaskId dependent : node.dependents) {
      node.path_cost = std::max(node.path_cost, nodes_[dependent].path_cost);
      ++nodes_[dependent].unmet;
    }
    node.path_cost += graph[id].cost;
    progress_.cost_left += graph[id].cost;
    for (const TaskId needed : graph[id].prerequisites()) nodes_[needed].dependents.push_back(id);
  }
  for (TaskId id = 0; id < graph.size(); ++id) {
    if (nodes_[id].pending && nodes_[id].unmet == 0) make_ready(id);
  }
}

void Scheduler::balance_for(std::size_t workers) {
  if (ready_.size() < progress_.left()) return;
  std::vector<double> costs;
  costs.reserve(ready_.size());
  for (const Ready& ready : ready_) costs.push_back(ready.path_cost);
  const auto paths = pack_uneven_rounds(costs, workers);
  if (!paths) return;
  auto path = paths->begin();
  for (const Ready& ready : std::exchange(ready_, {})) {
    nodes_[ready.task].path_cost = *path++;
    make_ready(ready.task);
  }
}

std::optional<TaskId> Scheduler::start(std::optional<TaskId> previous) {
  if (ready_.empty()) return std::nullopt;
  Ready chosen = *ready_.begin();
  for (const Ready& candidate : ready_ | std::views::take(candidates_for_reuse)) {
    if (!previous || candidate.path_cost < nearly_as_costly * chosen.path_cost) break;
    if (share_an_input(graph_[candidate.task], graph_[*previous])) {
      chosen = candidate;
      break;
    }
  }
  ready_.erase(chosen);
  ++progress_.running;
  progress_.cost_running += graph_[chosen.task].cost;
  return chosen.task;
}

void Scheduler::match(TaskId task, const std::string& fingerprint) {
  const TaskId original = originals_.emplace(fingerprint, task).first->second;
  nodes_[task].original = original;
  if (original == task || !nodes_[original].pending) return put_back(task);
  stop_running(task);
  nodes_[original].dependents.push_back(task);
  ++nodes_[task].unmet;
}

void Scheduler::finish(TaskId task) {
  finished_.push_back(task);
  stop_running(task);
  ++progress_.finished;
  if (nodes_[task].original.value_or(task) != task) ++progress_.copied;
  progress_.cost_finished += graph_[task].cost;
  retire(task);
  for (const TaskId dependent : nodes_[task].dependents) {
    if (--nodes_[dependent].unmet == 0) make_ready(dependent);
  }
}

void Scheduler::fail(TaskId task, std::string message) {
  stop_running(task);
  progress_.failures.push_back({.task = graph_[task].title, .message = std::move(message)});
  std::erase_if(originals_, [&](const auto& entry) { return entry.second == task; });
  retire(task);
  block_dependents(task);
}

void Scheduler::put_back(TaskId task) {
  stop_running(task);
  make_ready(task);
}

void Scheduler::stop_running(TaskId task) {
  --progress_.running;
  progress_.cost_running -= graph_[task].cost;
}

void Scheduler::retire(TaskId task) {
  nodes_[task].pending = false;
  progress_.cost_left -= graph_[task].cost;
}

void Scheduler::block_dependents(TaskId task) {
  for (const TaskId dependent : nodes_[task].dependents) {
    if (!nodes_[dependent].pending) continue;
    ++progress_.blocked;
    retire(dependent);
    block_dependents(dependent);
  }
}

}  // namespace domsweep::sweep
