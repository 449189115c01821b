#include "domsweep/cluster/run_graph.hpp"

#include <thread>

#include "backoff.hpp"
#include "mailbox.hpp"
#include "rank_work.hpp"

namespace domsweep::cluster {
namespace {

/// As bytes: the worker, the outcome's kind, then its message.
std::string pack_reply(std::size_t worker, const sweep::Outcome& outcome) {
  return std::string{static_cast<char>(worker), static_cast<char>(outcome.kind)} + outcome.message;
}

/// The crew holds worker 0 of each group's leader, then worker 1 of each, and so on. Rank 0's own
/// are reached without MPI.
class RankCrew final : public sweep::Crew {
 public:
  RankCrew(const RankContext& context, const sweep::TaskGraph& graph, std::vector<Span>& spans)
      : world_(context.world),
        graph_(graph),
        group_size_(context.group.size()),
        groups_(world_.size() / group_size_),
        spans_(spans),
        started_(groups_ * context.workers),
        own_orders_(context.workers) {}

  std::size_t size() const override { return started_.size(); }
  std::size_t device_of(std::size_t member) const override { return member % groups_; }

  void assign(std::size_t member, const sweep::Order& order) override {
    started_[member] = {.rank = rank_of(member),
                        .kind = graph_[order.task].kind.name,
                        .start_seconds = clock_.seconds(),
                        .worker = member / groups_};
    tell(member, pack_order(order));
  }

  std::optional<sweep::Report> wait(std::chrono::milliseconds limit) override {
    const auto deadline = std::chrono::steady_clock::now() + limit;
    for (const Backoff backoff; std::chrono::steady_clock::now() < deadline;) {
      // Its own workers first, or a large crew would starve them.
      std::optional<Message> reply = own_replies_.take_within({});
      if (!reply) reply = world_.try_receive();
      if (!reply) reply = own_replies_.take_within(groups_ == 1 ? limit : backoff.next());
      if (!reply) continue;
      const std::string& bytes = reply->bytes;
      const std::size_t member = (bytes[0] * groups_) + (reply->sender / group_size_);
      spans_.emplace_back(started_[member]).end_seconds = clock_.seconds();
      return sweep::Report{member, {static_cast<sweep::Outcome::Kind>(bytes[1]), bytes.substr(2)}};
    }
    return std::nullopt;
  }

  void dismiss() {
    for (std::size_t member = 0; member < size(); ++member) tell(member, dismissal);
  }

  void work_here(RankWork& work) {
    work.lead([&](std::size_t worker) { return own_orders_[worker].take(); },
              [&](std::size_t worker, const sweep::Outcome& outcome) {
                own_replies_.put({.sender = 0, .bytes = pack_reply(worker, outcome)});
              });
  }

 private:
  std::size_t rank_of(std::size_t member) const { return member % groups_ * group_size_; }

  void tell(std::size_t member, std::string_view bytes) {
    const std::size_t worker = member / groups_;
    if (rank_of(member) == 0) {
      own_orders_[worker].put(std::string(bytes));
    } else {
      world_.send(static_cast<int>(rank_of(member)), bytes, static_cast<int>(worker));
    }
  }

  const Ranks& world_;
  const sweep::TaskGraph& graph_;
  std::size_t group_size_;
  std::size_t groups_;
  std::vector<Span>& spans_;
  std::vector<Span> started_;  ///< By member.
  Stopwatch clock_;
  std::vector<Mailbox<std::string>> own_orders_;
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
          "train.precision = \"fp16\"");
    }
    if (!world.is_root()) return;
    scheduler.emplace(
        graph, [&](sweep::TaskId task) { return task < first || store.has(graph.name_of(task)); });
  });

  const Stopwatch running;
  RankWork work(context, graph, store);
  std::vector<Span> spans;
  if (scheduler) {
    RankCrew crew(context, graph, spans);
    // An exception here ends the process, and with it the job: the other ranks would wait for ever.
    const std::jthread coordinator([&] {
      sweep::coordinate(*scheduler, crew, observe);
      crew.dismiss();
    });
    crew.work_here(work);
  } else if (context.group.rank() == 0) {
    work.lead([&](std::size_t worker) { return world.receive(static_cast<int>(worker)).bytes; },
              [&](std::size_t worker, const sweep::Outcome& outcome) {
                world.send(0, pack_reply(worker, outcome));
              });
  } else {
    work.follow();
  }

  // Else the reducer would take a finished task for one that has not run.
  world.on_root([&] {
    for (const sweep::TaskId task : scheduler->finished()) {
      if (!graph[task].kind.scaffolding) store.wait_for(graph.name_of(task), context.patience);
    }
  });

  auto busy_seconds = static_cast<float>(work.task_seconds() - context.group.waited_seconds());
  world.sum({&busy_seconds, 1});
  const double seconds = running.seconds();
  return {.progress = scheduler ? scheduler->progress() : sweep::Progress(),
          .spans = std::move(spans),
          .seconds = seconds,
          .idle_share =
              1 - (busy_seconds / (seconds * world.size() * static_cast<double>(context.workers)))};
}

}  // namespace domsweep::cluster
