#include "rank_work.hpp"

#include <sstream>
#include <thread>

#include "domsweep/cluster/world.hpp"
#include "domsweep/core/error.hpp"
#include "domsweep/nn/gpu.hpp"
#include "domsweep/nn/ops/ops.hpp"

namespace domsweep::cluster {
namespace {

/// CUDA errors are sticky, so the rank would fail every later task and drain the queue. Crashing
/// costs only one restart.
void end_rank_if_device_failed(const nn::Device& device, const std::exception& error) {
  if (!device.gpu) return;
  const std::string message = first_line(error);
  if (dynamic_cast<const DeviceFault*>(&error) != nullptr || message.starts_with("CUDA error") ||
      device.gpu->fault())
    World::abort(fmt::format("the {} on {} failed: {}", device.name, host_name(), message));
}

sweep::Order unpack_order(const std::string& bytes) {
  std::istringstream numbers(bytes);
  sweep::Order order;
  numbers >> order.task;
  if (sweep::TaskId original = 0; numbers >> original) order.original = original;
  return order;
}

}  // namespace

std::string pack_order(const sweep::Order& order) {
  return order.original ? fmt::format("{} {}", order.task, *order.original)
                        : fmt::to_string(order.task);
}

RankWork::RankWork(const RankContext& context, const sweep::TaskGraph& graph,
                   const store::Store& store)
    : context_(context),
      graph_(graph),
      runners_(context.workers + 1, {graph, store, context.patience}) {}

void RankWork::lead(const NextOrder& next_order, const Reply& reply) {
  const auto serve = [&](std::size_t worker) {
    if (context_.device.gpu) context_.device.gpu->use_stream(worker);
    for (std::string order; (order = next_order(worker)) != dismissal;)
      reply(worker, run(worker, unpack_order(order)));
  };
  std::vector<std::jthread> others;
  for (std::size_t worker = 1; worker < context_.workers; ++worker)
    others.emplace_back(serve, worker);
  serve(0);
  others.clear();
  context_.group.hear_leader(std::string(dismissal));
}

void RankWork::follow() {
  for (std::string order; (order = context_.group.hear_leader()) != dismissal;) {
    const sweep::TaskId task = unpack_order(order).task;
    track(0, task, [&] {
      try {
        context_.group.share([&] { compute(runners_.front(), task); });
      } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the leader reports it.
      }
    });
  }
}

void RankWork::track(std::size_t worker, sweep::TaskId task, const std::function<void()>& work) {
  const Stopwatch working;
  const nn::ops::RunningTask sharing_the_threads;
  context_.crashes.note_running(worker, graph_.name_of(task));
  work();
  context_.crashes.note_running(worker, {});
  task_seconds_ += working.seconds();
}

sweep::Outcome RankWork::run(std::size_t worker, const sweep::Order& order) {
  const sweep::TaskId task = order.task;
  const std::string name = graph_.name_of(task);
  if (context_.crashes.keeps_killing(name)) {
    return {sweep::Outcome::Kind::failed,
            "set aside, as it kept killing its rank; is there enough memory? A new submission "
            "tries it again"};
  }
  // A crash is blamed on every task in flight, so a suspect runs alone to clear the others.
  std::unique_lock alone(running_, std::defer_lock);
  std::shared_lock beside_others(running_, std::defer_lock);
  context_.crashes.suspects(name) ? alone.lock() : beside_others.lock();

  // Tasks without a model take the rank's cores and much of its memory, so they take turns.
  const bool takes_turn = context_.workers > 1 && !graph_[task].kind.shared;
  std::unique_lock turn(host_turn_, std::defer_lock);
  if (takes_turn) turn.lock();
  sweep::Worker& runner = takes_turn ? runners_.back() : runners_[worker];

  sweep::Outcome outcome;
  track(worker, task,
        [&] { outcome = runner.run(order, [&] { return compute_with_group(runner, task); }); });
  return outcome;
}

store::Record RankWork::compute(sweep::Worker& runner, sweep::TaskId task) const {
  try {
    return runner.compute(task);
  } catch (const std::exception& error) {
    end_rank_if_device_failed(context_.device, error);
    throw;
  }
}

store::Record RankWork::compute_with_group(sweep::Worker& runner, sweep::TaskId task) const {
  if (context_.group.size() == 1 || !graph_[task].kind.shared) return compute(runner, task);
  context_.group.hear_leader(pack_order({task}));
  store::Record result;
  context_.group.share([&] { result = compute(runner, task); });
  return result;
}

}  // namespace domsweep::cluster
