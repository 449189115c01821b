#include "domsweep/sweep/scheduler.hpp"

#include <set>

#include "domsweep/core/random.hpp"
#include "domsweep/sweep/coordinator.hpp"
#include "domsweep/sweep/simulation.hpp"
#include "property.hpp"
#include "support.hpp"

namespace domsweep::sweep {
namespace {

using testing::ElementsAre;

constexpr TaskKind plain{.name = "plain", .version = 1};
constexpr TaskKind scaffolding{.name = "scaffolding", .version = 1, .scaffolding = true};

TaskId add(TaskGraph& graph, double cost, std::vector<TaskId> inputs = {}, TaskKind kind = plain) {
  return graph.add({.kind = kind,
                    .settings = digest_of(graph.size()),
                    .inputs = std::move(inputs),
                    .cost = cost});
}

bool nothing_stored(TaskId /*task*/) { return false; }

/// Workers that finish in a random order, and end each task as `outcomes` says.
class FakeCrew final : public Crew {
 public:
  FakeCrew(const TaskGraph& graph, std::size_t workers, std::uint64_t seed = 0)
      : devices(workers), graph_(graph), workers_(workers), random_("crew", seed) {}

  std::size_t size() const override { return workers_; }

  std::size_t device_of(std::size_t worker) const override { return worker % devices; }

  void assign(std::size_t worker, const Order& order) override {
    const TaskId task = order.task;
    std::vector<int> loads(devices);
    for (const auto& [other, own_order] : busy_) ++loads[device_of(other)];
    EXPECT_EQ(loads[device_of(worker)], std::ranges::min(loads));
    for (const TaskId input : graph_[task].inputs) EXPECT_TRUE(finished.contains(input));
    EXPECT_TRUE(busy_.emplace(worker, order).second);
    if (needs_fingerprint(order)) return;
    const TaskId original = order.original.value_or(task);
    EXPECT_TRUE(original == task || finished.contains(original));
    if (original == task) started.push_back(task);
  }

  std::optional<Report> wait(std::chrono::milliseconds /*limit*/) override {
    const auto [worker, order] =
        *std::next(busy_.begin(), static_cast<std::ptrdiff_t>(random_.below(busy_.size())));
    busy_.erase(worker);
    const TaskId task = order.task;
    if (needs_fingerprint(order))
      return Report{worker, {Outcome::Kind::fingerprinted, graph_[task].fingerprint({}).hex()}};
    if (outcomes[task] == Outcome::Kind::finished) finished.insert(task);
    return Report{.worker = worker, .outcome = {.kind = outcomes[task]}};
  }

  Progress run(const std::function<bool(TaskId)>& is_stored = nothing_stored) {
    Scheduler scheduler(graph_, is_stored);
    coordinate(scheduler, *this, [](const Progress&) {});
    return scheduler.progress();
  }

  std::size_t devices;
  std::map<TaskId, Outcome::Kind> outcomes;
  std::vector<TaskId> started;
  std::set<TaskId> finished;

 private:
  bool needs_fingerprint(const Order& order) const {
    return graph_[order.task].fingerprint && !order.original;
  }

  const TaskGraph& graph_;
  std::size_t workers_;
  Random random_;
  std::map<std::size_t, Order> busy_;
};

TEST(Graph, EqualTasksAreOneAndAKeyFollowsItsInputs) {
  TaskGraph graph;
  const TaskId first = graph.add({.kind = plain, .settings = digest_of(1)});
  const TaskId second = graph.add({.kind = plain, .settings = digest_of(2)});
  EXPECT_EQ(graph.add({.kind = plain, .settings = digest_of(1)}), first);
  EXPECT_NE(graph.add({.kind = {"plain", 2}, .settings = digest_of(1)}), first);
  EXPECT_NE(graph.add({.kind = plain, .inputs = {first}}),
            graph.add({.kind = plain, .inputs = {second}}));
}

TEST(Scheduler, GivesNoPaceFromSmallTasksThatEndBesideALargeOne) {
  TaskGraph graph;
  const TaskId large = add(graph, 99);
  const TaskId small = add(graph, 1);
  add(graph, 50, {large});
  Scheduler scheduler(graph, nothing_stored);
  EXPECT_EQ(scheduler.start({}), large);
  EXPECT_EQ(scheduler.start({}), small);
  scheduler.finish(small);
  EXPECT_EQ(scheduler.progress().seconds_in_all(10), std::nullopt);
  scheduler.finish(large);
  scheduler.start({});
  EXPECT_EQ(scheduler.progress().seconds_in_all(20), 30);
}

TEST(Scheduler, TakesTheLongestRemainingPathFirst) {
  TaskGraph graph;
  const TaskId alone = add(graph, 5);
  const TaskId gate = add(graph, 1);
  const TaskId behind_gate = add(graph, 10, {gate});
  FakeCrew crew(graph, 1);
  crew.run();
  EXPECT_THAT(crew.started, ElementsAre(gate, behind_gate, alone));
}

TEST(Scheduler, GivesEachTaskToTheLeastBusyDevice) {
  TaskGraph graph;
  for (std::size_t task = 0; task < 60; ++task)
    add(graph, 1, task < 7 ? std::vector<TaskId>() : std::vector{task / 7 * 7 - 7});
  for (std::uint64_t seed = 0; seed < 10; ++seed) {
    FakeCrew crew(graph, 12, seed);
    crew.devices = 4;
    EXPECT_EQ(crew.run().finished, 60);
  }
}

TEST(Scheduler, PrefersTheInputThatAWorkerHolds) {
  TaskGraph graph;
  const TaskId a = add(graph, 1);
  const TaskId b = add(graph, 1);
  const TaskId first_on_a = add(graph, 100, {a});
  add(graph, 99, {b});
  const TaskId second_on_a = add(graph, 98, {a});
  Scheduler scheduler(graph, [&](TaskId task) { return task <= b; });
  EXPECT_EQ(scheduler.start({}), first_on_a);
  EXPECT_EQ(scheduler.start(first_on_a), second_on_a);
}

TEST(Scheduler, DoesNotRebuildScaffoldingThatNothingNeeds) {
  TaskGraph graph;
  const TaskId user = add(graph, 1, {add(graph, 1, {}, scaffolding)});
  FakeCrew crew(graph, 1);
  EXPECT_EQ(crew.run([&](TaskId task) { return task == user; }).done(), 2);
  EXPECT_THAT(crew.started, testing::IsEmpty());
}

TEST(Scheduler, StartsNothingMoreOnceAResultCannotBeStored) {
  TaskGraph graph;
  const TaskId first = add(graph, 2);
  add(graph, 1);
  FakeCrew crew(graph, 1);
  crew.outcomes[first] = Outcome::Kind::not_stored;
  EXPECT_TRUE(crew.run().out_of_storage);
  EXPECT_THAT(crew.started, ElementsAre(first));
}

TEST(Scheduler, AFailureStopsItsDependentsAndNothingElse) {
  EXPECT_TRUE(rc::check([] {
    TaskGraph graph;
    FakeCrew crew(graph, any_between(1, 9), any_between(0, 1000));
    std::set<TaskId> should_finish;
    for (std::size_t left = any_between(1, 40); left > 0; --left) {
      std::vector<TaskId> inputs(graph.size() == 0 ? 0 : any_between(0, 3));
      for (TaskId& input : inputs) input = any_between(0, graph.size() - 1);
      const TaskId task = add(graph, static_cast<double>(any_between(0, 9)), inputs);
      if (any_between(0, 9) == 0) {
        crew.outcomes[task] = Outcome::Kind::failed;
      } else if (std::ranges::all_of(inputs,
                                     [&](TaskId id) { return should_finish.contains(id); })) {
        should_finish.insert(task);
      }
    }
    const Progress progress = crew.run();
    RC_ASSERT(crew.finished == should_finish);
    RC_ASSERT(crew.started.size() == progress.finished + progress.failures.size());
    RC_ASSERT(progress.left() == 0U);
  }));
}

TEST(Scheduler, RunsOneOfTheTasksWithAFingerprintAndCopiesOnlyWhatFinished) {
  EXPECT_TRUE(rc::check([] {
    TaskGraph graph;
    FakeCrew crew(graph, any_between(1, 9), any_between(0, 1000));
    std::vector<std::size_t> prints(any_between(1, 30));
    const std::size_t failing = any_between(0, 9);
    for (std::size_t& print : prints) {
      print = any_between(0, 5);
      const TaskId task = graph.add({.kind = plain,
                                     .settings = digest_of(graph.size()),
                                     .cost = static_cast<double>(any_between(0, 9)),
                                     .fingerprint = [print](Inputs) { return digest_of(print); }});
      if (print == failing) crew.outcomes[task] = Outcome::Kind::failed;
    }
    const Progress progress = crew.run();
    std::erase(prints, failing);
    const std::size_t distinct = std::set(prints.begin(), prints.end()).size();
    RC_ASSERT(progress.finished == prints.size());
    RC_ASSERT(progress.copied == prints.size() - distinct);
    RC_ASSERT(crew.started.size() == distinct + progress.failures.size());
    RC_ASSERT(progress.left() + progress.running == 0U);
  }));
}

TEST(Worker, TurnsEachExceptionIntoAFailureAndStoresNothing) {
  const TestFolder folder;
  const store::Store store(folder.path());
  TaskGraph graph;
  const auto throwing = [&](const auto& error) {
    return graph.add({.kind = plain,
                      .settings = digest_of(graph.size()),
                      .run = [error](Inputs, const Saved&) -> store::Record { throw error; }});
  };
  Worker worker(graph, store);
  const auto run = [&](TaskId task) {
    return worker.run({task}, [&] { return worker.compute(task); });
  };
  EXPECT_EQ(run(throwing(std::bad_alloc())).message, "out of memory");
  EXPECT_EQ(run(throwing(std::runtime_error("reason\ntrace"))).message, "reason");
  EXPECT_EQ(folder.file_count(), 0);
}

TEST(Worker, HandsATaskWhatItSavedAndThenDropsThat) {
  const TestFolder folder;
  const store::Store store(folder.path());
  TaskGraph graph;
  const store::Record halfway{{"step", 7.0}};
  const TaskId task = graph.add({.kind = plain, .run = [&](Inputs, const Saved& saved) {
                                   return saved ? *saved : throw Suspended(halfway);
                                 }});
  Worker worker(graph, store);
  for (const auto expected : {Outcome::Kind::interrupted, Outcome::Kind::finished}) {
    EXPECT_EQ(worker.run({task}, [&] { return worker.compute(task); }).kind, expected);
  }
  EXPECT_EQ(store.find(graph.name_of(task)), halfway);
  EXPECT_EQ(folder.file_count(), 1);
}

TEST(Simulation, TheWorkerWithOneTaskMoreGetsTheCheapest) {
  TaskGraph graph;
  for (const double cost : {300, 300, 200, 200, 200}) add(graph, cost);
  EXPECT_NEAR(simulate(graph, nothing_stored, 2, {.flops_per_second = 1}).seconds, 600, 0.01);
}

TEST(Simulation, FollowsAScheduleWorkedByHand) {
  TaskGraph graph;
  add(graph, 300, {add(graph, 100)});
  add(graph, 200);
  const Simulated two =
      simulate(graph, nothing_stored, 2, {.flops_per_second = 1, .seconds_per_task = 50});
  EXPECT_NEAR(two.seconds, 500, 0.01);
  EXPECT_NEAR(two.busy_share, 0.75, 1e-4);
}

}  // namespace
}  // namespace domsweep::sweep
