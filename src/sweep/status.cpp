#include "domsweep/sweep/status.hpp"

#include <unistd.h>

#include <array>
#include <cerrno>
#include <climits>
#include <csignal>
#include <ctime>

#include "domsweep/core/activity.hpp"
#include "domsweep/core/json.hpp"
#include "domsweep/core/log.hpp"
#include "domsweep/core/wording.hpp"

namespace domsweep::sweep {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Failure, task, message)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Progress, total, reused, finished, running, blocked, failures,
                                   diverged, cost_finished, cost_left)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Status, state, progress, seconds, seconds_left)

namespace {

constexpr auto save_interval = std::chrono::seconds(1);
constexpr std::time_t silent_seconds_until_dead = 300;

std::string host_name() {
  std::array<char, HOST_NAME_MAX + 1> name{};
  ::gethostname(name.data(), HOST_NAME_MAX);
  return name.data();
}

bool is_alive(const Json& saved) {
  if (saved.at("host") == host_name() && ::kill(saved.at("pid"), 0) != 0 && errno == ESRCH)
    return false;
  return std::time(nullptr) - saved.at("updated").get<std::time_t>() < silent_seconds_until_dead;
}

}  // namespace

std::string Status::summary() const {
  std::string text =
      fmt::format("{} of {} done", with_commas(progress.done()), count_of(progress.total, "task"));
  const auto mention = [&](std::size_t count, std::string_view what) {
    if (count > 0) text += fmt::format(", {} {}", with_commas(count), what);
  };
  mention(progress.failures.size(), "failed");
  mention(progress.diverged.size(), "diverged");
  mention(progress.blocked, "blocked by a failure");
  if (state != "running") {
    return fmt::format("{} ({} run, {} reused) in {}", text, with_commas(progress.finished),
                       with_commas(progress.reused), format_duration(seconds));
  }
  mention(progress.running, "running");
  if (seconds_left <= 0) return text;
  return fmt::format("{}, about {} left", text, format_duration(seconds_left));
}

Status Status::read(const fs::path& file) {
  return interpret_json_file(file, [](const Json& saved) {
    auto status = saved.get<Status>();
    if (status.state == "running" && !is_alive(saved)) status.state = "killed";
    return status;
  });
}

void StatusReporter::note(const Progress& progress) {
  for (std::size_t i = status_.progress.failures.size(); i < progress.failures.size(); ++i) {
    log::info("Failed: {}: {}", progress.failures[i].task, progress.failures[i].message);
  }
  const double seconds = std::chrono::duration<double>(Clock::now() - started_).count();
  // The pace is known only when a task ends. In between, the estimate counts down.
  if (progress.cost_finished > status_.progress.cost_finished)
    expected_seconds_ = progress.seconds_in_all(seconds).value_or(0);
  status_.seconds = seconds;
  status_.seconds_left = std::max(0.0, expected_seconds_ - seconds);
  status_.progress = progress;
}

void StatusReporter::update(const Progress& progress) {
  note(progress);
  const double cost = progress.cost_finished + progress.cost_left;
  std::string line = status_.summary();
  for (const auto& [unit, count] : Activity::now()) {
    if (count.total > 0)
      line += fmt::format("; at {} of {}", with_commas(count.done), count_of(count.total, unit));
  }
  log::show_progress(cost > 0 ? progress.cost_finished / cost : 1, line);
  if (!saved_ || Clock::now() - *saved_ >= save_interval) save();
}

const Status& StatusReporter::close(const Progress& progress, std::string state) {
  note(progress);
  for (const Failure& failure : progress.diverged)
    log::info("Failed: {}: {}", failure.task, failure.message);
  status_.state = std::move(state);
  save();
  return status_;
}

void StatusReporter::save() {
  saved_ = Clock::now();
  Json json = status_;
  json.update({{"host", host_name()}, {"pid", ::getpid()}, {"updated", std::time(nullptr)}});
  try {
    write_atomically(file_, dump_json(json, 2) + '\n');
  } catch (const Error& error) {
    // The status is a convenience, and no reason to lose the work in flight.
    if (!std::exchange(save_has_failed_, true)) log::warn("{}", error.what());
  }
}

}  // namespace domsweep::sweep
