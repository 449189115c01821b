#include "domsweep/sweep/simulation.hpp"

#include <map>

#include "domsweep/sweep/coordinator.hpp"

namespace domsweep::sweep {
namespace {

/// Rank 0 assigns tasks one at a time, and is taken to manage 2,000 a second.
constexpr double seconds_per_order = 0.0005;

class SimulatedCrew final : public Crew {
 public:
  SimulatedCrew(const TaskGraph& graph, std::size_t workers, const Pace& pace)
      : graph_(graph), workers_(workers), pace_(pace) {}

  std::size_t size() const override { return workers_; }

  void assign(std::size_t worker, const Order& order) override {
    const double seconds =
        pace_.seconds_per_task + (graph_[order.task].cost / pace_.flops_per_second);
    now_ += seconds_per_order;
    busy_seconds_ += seconds;
    endings_.emplace(now_ + seconds, worker);
  }

  std::optional<Report> wait(std::chrono::milliseconds /*limit*/) override {
    const auto next = endings_.extract(endings_.begin());
    now_ = std::max(now_, next.key());
    return Report{.worker = next.mapped()};
  }

  Simulated result() const {
    return {now_, now_ > 0 ? busy_seconds_ / (now_ * static_cast<double>(workers_)) : 0};
  }

 private:
  const TaskGraph& graph_;
  std::size_t workers_;
  Pace pace_;
  std::multimap<double, std::size_t> endings_;
  double now_ = 0;
  double busy_seconds_ = 0;
};

}  // namespace

Simulated simulate(const TaskGraph& graph, const std::function<bool(TaskId)>& is_stored,
                   std::size_t workers, const Pace& pace) {
  Scheduler scheduler(graph, is_stored);
  SimulatedCrew crew(graph, workers, pace);
  coordinate(scheduler, crew, [](const Progress&) {});
  return crew.result();
}

}  // namespace domsweep::sweep
