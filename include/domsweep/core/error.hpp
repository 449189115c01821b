#pragma once

#include <fmt/format.h>

#include <stdexcept>
#include <utility>

namespace domsweep {

/// Any failure of ours. The message says where, what was found and what would work.
class Error : public std::runtime_error {
 public:
  template <class... Args>
  explicit Error(fmt::format_string<Args...> message, Args&&... args)
      : std::runtime_error(fmt::format(message, std::forward<Args>(args)...)) {}
};

/// A mistake in the command line, the config, the data or a model's files.
class InputError : public Error {
 public:
  using Error::Error;
};

/// The GPU is in a state in which no further task can run on it safely. The rank must end.
class DeviceFault : public Error {
 public:
  using Error::Error;
};

/// The message without the stack trace that libraries such as libtorch append.
inline std::string first_line(const std::exception& error) {
  const std::string_view message = error.what();
  return std::string(message.substr(0, message.find('\n')));
}

enum class ExitCode : unsigned char { done = 0, failed = 1, bad_input = 2, stopped = 75 };

}  // namespace domsweep
