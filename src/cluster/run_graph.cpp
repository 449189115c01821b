#include "domsweep/cluster/run_graph.hpp"

#include <thread>

#include "backoff.hpp"
#include "mailbox.hpp"

namespace domsweep::cluster {
namespace {

// An order is a task's number in decimal, or empty to dismiss the worker. A reply is the outcome's
// kind in one byte, then its message.
constexpr std::string_view dismissal;

void serve(sweep::Worker worker, const auto& next_order, const auto& reply) {
  for (std::string order = next_order(); order != dismissal; order = next_order()) {
    const sweep::Outcome outcome = worker.run(std::stoull(order));
    reply(static_cast<char>(outcome.kind) + outcome.message);
  }
}

/// Worker N is rank N. Worker 0 is this rank's main thread, and is reached without MPI.
class RankCrew final : public sweep::Crew {
 public:
  explicit RankCrew(const World& world) : world_(world) {}

  std::size_t size() const override { return world_.size(); }

  void assign(std::size_t worker, sweep::TaskId task) override {
    order(worker, std::to_string(task));
  }

  std::optional<sweep::Report> wait(std::chrono::milliseconds limit) override {
    const auto deadline = std::chrono::steady_clock::now() + limit;
    for (Backoff backoff; std::chrono::steady_clock::now() < deadline;) {
      std::optional<Message> reply = world_.try_receive();
      if (!reply) reply = own_replies_.take_within(size() == 1 ? limit : backoff.next());
      if (!reply) continue;
      return sweep::Report{.worker = static_cast<std::size_t>(reply->sender),
                           .outcome = {static_cast<sweep::Outcome::Kind>(reply->bytes.front()),
                                       reply->bytes.substr(1)}};
    }
    return std::nullopt;
  }

  void dismiss() {
    for (std::size_t worker = 0; worker < size(); ++worker) order(worker, dismissal);
  }

  void work_here(const sweep::Worker& worker) {
    serve(
        worker, [&] { return own_orders_.take(); },
        [&](std::string reply) { own_replies_.put({.sender = 0, .bytes = std::move(reply)}); });
  }

 private:
  void order(std::size_t worker, std::string_view bytes) {
    if (worker == 0) {
      own_orders_.put(std::string(bytes));
    } else {
      world_.send(static_cast<int>(worker), bytes);
    }
  }

  const World& world_;
  Mailbox<std::string> own_orders_;
  Mailbox<Message> own_replies_;
};

}  // namespace

sweep::Progress run_graph(const World& world, const sweep::TaskGraph& graph,
                          const store::Store& store, const sweep::Observer& observe) {
  const std::string planned = graph.digest().hex();
  const bool same_plan = world.broadcast(planned) == planned;
  std::optional<sweep::Scheduler> scheduler;
  world.together([&] {
    if (!same_plan) throw InputError("the config, data or models here differ from rank 0's");
    if (world.is_root()) {
      scheduler.emplace(graph, [&](sweep::TaskId task) { return store.has(graph.name_of(task)); });
    }
  });

  const sweep::Worker worker(graph, store);
  if (!scheduler) {
    serve(
        worker, [&] { return world.receive().bytes; },
        [&](const std::string& reply) { world.send(0, reply); });
    return {};
  }
  RankCrew crew(world);
  // An exception here ends the process, and with it the job: the other ranks would wait for ever.
  std::jthread coordinator([&] {
    sweep::coordinate(*scheduler, crew, observe);
    crew.dismiss();
  });
  crew.work_here(worker);
  coordinator.join();
  return scheduler->progress();
}

}  // namespace domsweep::cluster
