#pragma once

#include <sys/wait.h>

#include <array>
#include <csignal>
#include <functional>

namespace domsweep::cluster {

inline constexpr std::array stop_signals{SIGINT, SIGTERM, SIGUSR1};

/// A forked process, which is killed if its parent dies.
class Child {
 public:
  Child();

  bool is_this_process() const { return pid_ == 0; }

  /// Returns its wait status. Each stop signal meanwhile is passed on as `translate` says.
  int wait(const std::function<int(int signal)>& translate);

 private:
  sigset_t awaited_{};
  sigset_t blocked_before_{};
  pid_t pid_ = 0;
};

}  // namespace domsweep::cluster
