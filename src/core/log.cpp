#include "domsweep/core/log.hpp"

#include <spdlog/logger.h>
#include <spdlog/sinks/basic_file_sink.h>
#include <spdlog/sinks/stdout_sinks.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <memory>

#include "domsweep/core/environment.hpp"

namespace domsweep::log {
namespace {

using Clock = std::chrono::steady_clock;

constexpr int bar_width = 24;
constexpr auto plain_line_interval = std::chrono::seconds(15);

spdlog::logger& logger() {
  static spdlog::logger instance = [] {
    spdlog::logger made("domsweep", std::make_shared<spdlog::sinks::stderr_sink_mt>());
    made.set_pattern("%T %v");
    made.flush_on(spdlog::level::info);
    return made;
  }();
  return instance;
}

bool on_terminal() {
  static const bool answer =
      ::isatty(STDERR_FILENO) == 1 || environment_variable(terminal_variable);
  return answer;
}

}  // namespace

void write(std::string_view message) {
  clear_progress();
  logger().info(message);
}

void copy_to(const std::filesystem::path& file) {
  auto sink = std::make_shared<spdlog::sinks::basic_file_sink_mt>(file.string());
  sink->set_pattern("%Y-%m-%d %T %v");
  logger().sinks().resize(1);
  logger().sinks().push_back(std::move(sink));
}

void show_progress(double fraction, std::string_view text) {
  if (on_terminal()) {
    const int filled = static_cast<int>(std::clamp(fraction, 0.0, 1.0) * bar_width);
    // Line wrapping is off meanwhile, or a narrow window would fill with bars.
    fmt::print(stderr, "\r\x1b[?7l{:█<{}}{:░<{}} {}\x1b[K\x1b[?7h", "", filled, "",
               bar_width - filled, text);
    return;
  }
  static Clock::time_point last_line = Clock::now();
  if (Clock::now() - last_line < plain_line_interval) return;
  last_line = Clock::now();
  write(text);
}

void clear_progress() {
  if (on_terminal()) fmt::print(stderr, "\r\x1b[K");
}

}  // namespace domsweep::log
