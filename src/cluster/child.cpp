#include "child.hpp"

#include <sys/prctl.h>
#include <unistd.h>

#include <cstdio>
#include <system_error>

namespace domsweep::cluster {

Child::Child() {
  ::sigaddset(&awaited_, SIGCHLD);
  for (const int signal : stop_signals) ::sigaddset(&awaited_, signal);
  ::signal(SIGCHLD, SIG_DFL);
  ::sigprocmask(SIG_BLOCK, &awaited_, &blocked_before_);
  std::fflush(nullptr);
  pid_ = ::fork();
  if (pid_ < 0) throw std::system_error(errno, std::generic_category(), "cannot start a process");
  if (!is_this_process()) return;
  ::prctl(PR_SET_PDEATHSIG, SIGKILL);
  ::sigprocmask(SIG_SETMASK, &blocked_before_, nullptr);
}

int Child::wait(const std::function<int(int signal)>& translate) {
  int status = 0;
  while (::waitpid(pid_, &status, WNOHANG) == 0) {
    int signal = 0;
    ::sigwait(&awaited_, &signal);
    if (signal != SIGCHLD) ::kill(pid_, translate(signal));
  }
  ::sigprocmask(SIG_SETMASK, &blocked_before_, nullptr);
  return status;
}

}  // namespace domsweep::cluster
