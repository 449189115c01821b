#include "domsweep/sweep/coordinator.hpp"

#include <algorithm>
#include <ranges>
#include <vector>

#include "domsweep/core/stop.hpp"

namespace domsweep::sweep {

void coordinate(Scheduler& scheduler, Crew& crew, const Observer& observe) {
  scheduler.balance_for(crew.size());
  std::vector<std::optional<TaskId>> last_task(crew.size());
  std::vector<std::size_t> idle;
  for (std::size_t worker = crew.size(); worker-- > 0;) idle.push_back(worker);
  std::vector<std::size_t> tasks_on_device(crew.size());
  const auto load = [&](std::size_t worker) -> std::size_t& {
    return tasks_on_device[crew.device_of(worker)];
  };
  bool stopping = false;

  while (true) {
    while (!stopping && !stop_requested() && !idle.empty()) {
      if (load(idle.back()) > 0)
        std::swap(idle.back(), *std::ranges::min_element(std::views::reverse(idle), {}, load));
      const std::optional<TaskId> task = scheduler.start(last_task[idle.back()]);
      if (!task) break;
      last_task[idle.back()] = task;
      crew.assign(idle.back(), scheduler.order_for(*task));
      ++load(idle.back());
      idle.pop_back();
    }
    observe(scheduler.progress());
    if (idle.size() == crew.size()) return;

    const std::optional<Report> report = crew.wait(std::chrono::seconds(1));
    if (!report) continue;
    idle.push_back(report->worker);
    --load(report->worker);
    const TaskId task = last_task[report->worker].value();
    switch (report->outcome.kind) {
      case Outcome::Kind::finished:
        scheduler.finish(task);
        break;
      case Outcome::Kind::fingerprinted:
        scheduler.match(task, report->outcome.message);
        break;
      case Outcome::Kind::interrupted:
        stopping = true;
        scheduler.put_back(task);
        break;
      case Outcome::Kind::not_stored:
        stopping = true;
        scheduler.note_out_of_storage();
        [[fallthrough]];
      case Outcome::Kind::failed:
        scheduler.fail(task, report->outcome.message);
        break;
    }
  }
}

}  // namespace domsweep::sweep
