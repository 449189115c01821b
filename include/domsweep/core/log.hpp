#pragma once

#include <fmt/format.h>

#include <filesystem>
#include <string_view>
#include <utility>

/// Messages go to standard error, so that standard output holds results alone.
namespace domsweep::log {

/// Set by the launcher of local ranks, whose own standard error is always a pipe.
inline constexpr const char* terminal_variable = "DOMSWEEP_TERMINAL";

void write(std::string_view message);

template <class... Args>
void info(fmt::format_string<Args...> message, Args&&... args) {
  write(fmt::format(message, std::forward<Args>(args)...));
}

template <class... Args>
void warn(fmt::format_string<Args...> message, Args&&... args) {
  write("warning: " + fmt::format(message, std::forward<Args>(args)...));
}

/// From now on, also appends every message to `file`, in place of any earlier one.
void copy_to(const std::filesystem::path& file);

/// A bar that redraws itself on a terminal; elsewhere, a plain line at most every 15 seconds.
void show_progress(double fraction, std::string_view text);
void clear_progress();

}  // namespace domsweep::log
