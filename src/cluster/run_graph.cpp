#include "domsweep/cluster/run_graph.hpp"

#include <thread>

#include "backoff.hpp"
#include "mailbox.hpp"

namespace domsweep::cluster {
namespace {

// An order is a task's number in decimal, or empty to dismiss the worker. A reply is the outcome's
// kind in one byte, then its message.
constexpr std::string_view dismissal;

/// A rank's part in the tasks.
class RankWorker {
 public:
  RankWorker(const RankContext& context, const sweep::TaskGraph& graph, const store::Store& store)
      : context_(context), graph_(graph), worker_(graph, store) {}

  void lead(const auto& next_order, const auto& reply) {
    for (std::string order = next_order(); order != dismissal; order = next_order()) {
      const sweep::Outcome outcome = run(std::stoull(order));
      reply(static_cast<char>(outcome.kind) + outcome.message);
    }
    context_.group.hear_leader(std::string(dismissal));
  }

  void follow() {
    for (std::string order; (order = context_.group.hear_leader()) != dismissal;) {
      const sweep::TaskId task = std::stoull(order);
      on_task(task, [&] {
        try {
          context_.group.share([&] { worker_.compute(task); });
        } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the leader reports it.
        }
      });
    }
  }

  double task_seconds() const { return task_seconds_; }

 private:
  void on_task(sweep::TaskId task, const auto& work) {
    const Stopwatch working;
    context_.crashes.note_running(graph_.name_of(task));
    work();
    context_.crashes.note_running({});
    task_seconds_ += working.seconds();
  }

  sweep::Outcome run(sweep::TaskId task) {
    if (context_.crashes.keeps_killing(graph_.name_of(task))) {
      return {sweep::Outcome::Kind::failed,
              "set aside, as it kept killing its rank; is there enough memory? A new submission "
              "tries it again"};
    }
    sweep::Outcome outcome;
    on_task(task, [&] { outcome = worker_.run(task, [&] { return compute_with_group(task); }); });
    return outcome;
  }

  store::Record compute_with_group(sweep::TaskId task) {
    if (context_.group.size() == 1 || !graph_[task].kind.shared) return worker_.compute(task);
    context_.group.hear_leader(std::to_string(task));
    store::Record result;
    context_.group.share([&] { result = worker_.compute(task); });
    return result;
  }

  const RankContext& context_;
  const sweep::TaskGraph& graph_;
  sweep::Worker worker_;
  double task_seconds_ = 0;
};

/// Worker N is the leader of group N. Worker 0 is this rank's main thread, and is reached without
/// MPI.
class RankCrew final : public sweep::Crew {
 public:
  RankCrew(const RankContext& context, const sweep::TaskGraph& graph, std::vector<Span>& spans)
      : world_(context.world),
        graph_(graph),
        group_size_(context.group.size()),
        spans_(spans),
        started_(size()) {}

  std::size_t size() const override { return world_.size() / group_size_; }

  void assign(std::size_t worker, sweep::TaskId task) override {
    started_[worker] = {worker * group_size_, graph_[task].kind.name, clock_.seconds()};
    order(worker, std::to_string(task));
  }

  std::optional<sweep::Report> wait(std::chrono::milliseconds limit) override {
    const auto deadline = std::chrono::steady_clock::now() + limit;
    for (const Backoff backoff; std::chrono::steady_clock::now() < deadline;) {
      // Its own worker first, or a large crew would starve it.
      std::optional<Message> reply = own_replies_.take_within({});
      if (!reply) reply = world_.try_receive();
      if (!reply) reply = own_replies_.take_within(size() == 1 ? limit : backoff.next());
      if (!reply) continue;
      const std::size_t worker = reply->sender / group_size_;
      spans_.emplace_back(started_[worker]).end_seconds = clock_.seconds();
      return sweep::Report{.worker = worker,
                           .outcome = {static_cast<sweep::Outcome::Kind>(reply->bytes.front()),
                                       reply->bytes.substr(1)}};
    }
    return std::nullopt;
  }

  void dismiss() {
    for (std::size_t worker = 0; worker < size(); ++worker) order(worker, dismissal);
  }

  void work_here(RankWorker& worker) {
    worker.lead(
        [&] { return own_orders_.take(); },
        [&](std::string reply) { own_replies_.put({.sender = 0, .bytes = std::move(reply)}); });
  }

 private:
  void order(std::size_t worker, std::string_view bytes) {
    if (worker == 0) {
      own_orders_.put(std::string(bytes));
    } else {
      world_.send(static_cast<int>(worker * group_size_), bytes);
    }
  }

  const Ranks& world_;
  const sweep::TaskGraph& graph_;
  std::size_t group_size_;
  std::vector<Span>& spans_;
  std::vector<Span> started_;  ///< By worker.
  Stopwatch clock_;
  Mailbox<std::string> own_orders_;
  Mailbox<Message> own_replies_;
};

}  // namespace

GraphRun run_graph(const RankContext& context, const sweep::TaskGraph& graph,
                   const store::Store& store, const sweep::Observer& observe, sweep::TaskId first) {
  const Ranks& world = context.world;
  const std::string planned = graph.digest().hex();
  const bool same_plan = world.broadcast(planned) == planned;
  std::optional<sweep::Scheduler> scheduler;
  world.together([&] {
    if (!same_plan) {
      throw InputError(
          "the config, data, models or precision here differ from rank 0's; on mixed GPUs, set "
          "train.precision = \"fp32\"");
    }
    if (!world.is_root()) return;
    scheduler.emplace(
        graph, [&](sweep::TaskId task) { return task < first || store.has(graph.name_of(task)); });
  });

  const Stopwatch running;
  RankWorker worker(context, graph, store);
  std::vector<Span> spans;
  if (scheduler) {
    RankCrew crew(context, graph, spans);
    // An exception here ends the process, and with it the job: the other ranks would wait for ever.
    const std::jthread coordinator([&] {
      sweep::coordinate(*scheduler, crew, observe);
      crew.dismiss();
    });
    crew.work_here(worker);
  } else if (context.group.rank() == 0) {
    worker.lead([&] { return world.receive().bytes; },
                [&](const std::string& reply) { world.send(0, reply); });
  } else {
    worker.follow();
  }

  auto busy_seconds = static_cast<float>(worker.task_seconds() - context.group.waited_seconds());
  world.sum({&busy_seconds, 1});
  const double seconds = running.seconds();
  return {.progress = scheduler ? scheduler->progress() : sweep::Progress(),
          .spans = std::move(spans),
          .seconds = seconds,
          .idle_share = 1 - (busy_seconds / (seconds * world.size()))};
}

}  // namespace domsweep::cluster
