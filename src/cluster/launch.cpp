#include "domsweep/cluster/launch.hpp"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdlib>
#include <vector>

#include "domsweep/core/environment.hpp"
#include "domsweep/core/files.hpp"
#include "domsweep/core/log.hpp"
#include "domsweep/core/stop.hpp"

namespace domsweep::cluster {
namespace {

constexpr std::array stop_signals{SIGINT, SIGTERM, SIGUSR1};
constexpr const char* launcher_variable = "DOMSWEEP_LAUNCHER_PID";
constexpr int exit_code_signal = SIGUSR2;
constexpr int not_started = 127;

/// On one machine, probing for network fabrics only costs time.
void prefer_shared_memory() {
  ::setenv("OMPI_MCA_pml", "ob1", 0);
  ::setenv("OMPI_MCA_btl", "self,sm", 0);
}

/// In a process group of its own, since on Ctrl-C mpirun would kill the ranks before they reduce.
[[noreturn]] void become_mpirun(std::vector<std::string> command, const sigset_t& signals) {
  ::setpgid(0, 0);
  ::prctl(PR_SET_PDEATHSIG, SIGKILL);
  ::signal(SIGTTOU, SIG_IGN);
  ::dup2(::open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
  ::sigprocmask(SIG_SETMASK, &signals, nullptr);
  std::vector<char*> words;
  words.reserve(command.size() + 1);
  for (std::string& word : command) words.push_back(word.data());
  words.push_back(nullptr);
  ::execv(words.front(), words.data());
  ::_exit(not_started);
}

ExitCode collect_exit_code(int mpirun_status) {
  if (WIFEXITED(mpirun_status) && WEXITSTATUS(mpirun_status) == not_started) {
    throw Error("cannot start {}", DOMSWEEP_MPIRUN);
  }
  sigset_t awaited{};
  ::sigaddset(&awaited, exit_code_signal);
  siginfo_t sent{};
  const timespec no_wait{};
  if (::sigtimedwait(&awaited, &sent, &no_wait) > 0) return static_cast<ExitCode>(sent.si_int);
  log::info("A rank was killed or crashed. Finished work is kept; run the job again to resume.");
  return ExitCode::stopped;
}

}  // namespace

bool was_launched() {
  return environment_variable("PMIX_RANK") || environment_variable("PMI_RANK");
}

ExitCode launch_local_ranks(int ranks, std::span<const std::string> arguments) {
  std::vector<std::string> command{DOMSWEEP_MPIRUN,
                                   "--allow-run-as-root",

                                   "--host",
                                   fmt::format("localhost:{}", ranks),
                                   "--oversubscribe",
                                   "--bind-to",
                                   "none",
                                   "-n",
                                   std::to_string(ranks),
                                   fs::read_symlink("/proc/self/exe")};
  command.insert(command.end(), arguments.begin(), arguments.end());
  prefer_shared_memory();
  ::setenv(launcher_variable, std::to_string(::getpid()).c_str(), 1);
  if (::isatty(STDERR_FILENO) == 1) ::setenv(log::terminal_variable, "1", 1);

  sigset_t awaited{};
  sigset_t before{};
  ::sigaddset(&awaited, SIGCHLD);
  for (const int signal : stop_signals) ::sigaddset(&awaited, signal);
  ::signal(SIGCHLD, SIG_DFL);
  sigset_t blocked = awaited;
  ::sigaddset(&blocked, exit_code_signal);
  ::sigprocmask(SIG_BLOCK, &blocked, &before);
  const pid_t mpirun = ::fork();
  if (mpirun < 0) throw Error("cannot start {}", DOMSWEEP_MPIRUN);
  if (mpirun == 0) become_mpirun(std::move(command), before);

  int interrupts = 0;
  int status = 0;
  while (::waitpid(mpirun, &status, WNOHANG) == 0) {
    int signal = 0;
    ::sigwait(&awaited, &signal);
    if (signal == SIGINT) ++interrupts;
    // SIGUSR1 is the one that mpirun passes on and outlives.
    if (signal != SIGCHLD) ::kill(mpirun, interrupts > 1 ? SIGKILL : SIGUSR1);
  }
  return collect_exit_code(status);
}

ExitCode hand_to_launcher(ExitCode code) {
  const auto launcher = environment_variable(launcher_variable);
  if (!launcher) return code;
  ::sigqueue(std::stoi(*launcher), exit_code_signal, {.sival_int = static_cast<int>(code)});
  return ExitCode::done;
}

void prepare_rank() {
  if (!was_launched()) prefer_shared_memory();
  if (environment_variable(launcher_variable)) ::prctl(PR_SET_PDEATHSIG, SIGKILL);
  ::signal(SIGXFSZ, SIG_IGN);  // A limit on file size is then an error, like a full disk.
  for (const int signal : stop_signals) {
    struct sigaction action{};
    action.sa_handler = [](int) { request_stop(); };
    action.sa_flags = SA_RESTART | (signal == SIGINT ? static_cast<int>(SA_RESETHAND) : 0);
    ::sigaction(signal, &action, nullptr);
  }
}

}  // namespace domsweep::cluster
