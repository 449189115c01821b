#include "domsweep/sweep/coordinator.hpp"

#include <vector>

#include "domsweep/core/stop.hpp"

namespace domsweep::sweep {

void coordinate(Scheduler& scheduler, Crew& crew, const Observer& observe) {
  scheduler.balance_for(crew.size());
  std::vector<std::optional<TaskId>> last_task(crew.size());
  std::vector<std::size_t> idle;
  for (std::size_t worker = crew.size(); worker-- > 0;) idle.push_back(worker);
  bool stopping = false;

  while (true) {
    while (!stopping && !stop_requested() && !idle.empty()) {
      const std::optional<TaskId> task = scheduler.start(last_task[idle.back()]);
      if (!task) break;
      last_task[idle.back()] = task;
      crew.assign(idle.back(), *task);
      idle.pop_back();
    }
    observe(scheduler.progress());
    if (idle.size() == crew.size()) return;

    const std::optional<Report> report = crew.wait(std::chrono::seconds(1));
    if (!report) continue;
    idle.push_back(report->worker);
    const TaskId task = last_task[report->worker].value();
    switch (report->outcome.kind) {
      case Outcome::Kind::finished:
        scheduler.finish(task);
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
