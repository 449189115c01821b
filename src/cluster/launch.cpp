#include "domsweep/cluster/launch.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "build_facts.hpp"
#include "child.hpp"
#include "domsweep/cluster/world.hpp"
#include "domsweep/core/environment.hpp"
#include "domsweep/core/log.hpp"
#include "domsweep/core/programs.hpp"
#include "domsweep/core/stop.hpp"

namespace domsweep::cluster {
namespace {

constexpr const char* launcher_variable = "DOMSWEEP_LAUNCHER_PID";
constexpr int exit_code_signal = SIGUSR2;

/// On one machine, probing for network fabrics only costs time.
void prefer_shared_memory() {
  ::setenv("OMPI_MCA_pml", "ob1", 0);
  ::setenv("OMPI_MCA_btl", "self,sm", 0);
  ::setenv("UCX_MEM_EVENTS", "no", 0);
}

bool is_open_mpi() { return mpi_version().starts_with("Open MPI"); }

std::vector<std::string> mpirun_for(std::size_t ranks) {
  std::vector<std::string> command{built_with_mpirun, "-n", std::to_string(ranks)};
  if (is_open_mpi())
    command.insert(command.end(), {"--allow-run-as-root", "--oversubscribe", "--bind-to", "none"});
  return command;
}

/// Set before mpirun and not in this process, which may go on to be a rank itself.
void prepare_for_mpirun(const sigset_t& exit_codes) {
  // A process group of its own, since on Ctrl-C mpirun would kill the ranks before they reduce.
  ::setpgid(0, 0);
  ::signal(SIGTTOU, SIG_IGN);
  ::dup2(::open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
  ::sigprocmask(SIG_UNBLOCK, &exit_codes, nullptr);
  prefer_shared_memory();
  ::setenv(launcher_variable, std::to_string(::getppid()).c_str(), 1);
  if (::isatty(STDERR_FILENO) == 1) ::setenv(log::terminal_variable, "1", 1);
}

}  // namespace

void remove_stale_openmp_registration() {
  ::shm_unlink(fmt::format("/__KMP_REGISTERED_LIB_{}_{}", ::getpid(), ::getuid()).c_str());
}

bool was_launched() {
  return environment_variable("PMIX_RANK") || environment_variable("PMI_RANK");
}

std::vector<std::string> mpirun_on_nodes(std::size_t nodes, std::size_t ranks_per_node) {
  std::vector<std::string> command = mpirun_for(nodes * ranks_per_node);
  command.emplace_back(is_open_mpi() ? "-N" : "-ppn");
  command.push_back(std::to_string(ranks_per_node));
  return command;
}

bool srun_lacks_pmix() {
  const char* probe =
      "case $(timeout 10 srun --mpi=pmix --test-only true 2>&1) in *mpi/pmix*) exit 0;; esac; exit "
      "1";
  return run_program({"/bin/sh", "-c", probe}) == 0;
}

ExitCode launch_local_ranks(int ranks, std::span<const std::string> arguments) {
  std::vector<std::string> command = mpirun_for(ranks);
  // Within a Slurm allocation, MPICH would otherwise go through srun.
  if (!is_open_mpi()) command.insert(command.end(), {"-launcher", "fork"});
  // Since version 5, mpirun holds back a line until it ends, and the progress bar never does.
  if (is_open_mpi() && mpi_version() >= "Open MPI v5" && ::isatty(STDERR_FILENO) == 1)
    command.insert(command.end(), {"--output", ":raw"});
  command.insert(command.end(), {"-host", fmt::format("localhost:{}", ranks), this_program()});
  command.insert(command.end(), arguments.begin(), arguments.end());

  sigset_t exit_codes{};
  ::sigaddset(&exit_codes, exit_code_signal);
  ::sigprocmask(SIG_BLOCK, &exit_codes, nullptr);
  Child mpirun;
  if (mpirun.is_this_process()) {
    prepare_for_mpirun(exit_codes);
    become(command);
  }
  // SIGUSR1 is the one that mpirun passes on and outlives.
  const auto translate = [interrupts = 0](int signal) mutable {
    return signal == SIGINT && ++interrupts > 1 ? SIGKILL : SIGUSR1;
  };
  exit_code_of(mpirun.wait(translate), command.front());

  siginfo_t sent{};
  const timespec no_wait{};
  if (::sigtimedwait(&exit_codes, &sent, &no_wait) > 0) return static_cast<ExitCode>(sent.si_int);
  log::info("A rank was killed or crashed. Finished work is kept; run the job again to resume.");
  return ExitCode::stopped;
}

ExitCode hand_to_launcher(ExitCode code) {
  const auto launcher = environment_variable(launcher_variable);
  if (!launcher) return code;
  ::sigqueue(std::stoi(*launcher), exit_code_signal, {.sival_int = static_cast<int>(code)});
  return ExitCode::done;
}

void prepare_rank() {
  if (!was_launched()) {
    prefer_shared_memory();
    // On a machine with other work, a thread that spins keeps the one it waits for from running.
    ::setenv("OMP_WAIT_POLICY", "passive", 0);
  }
  // Slurm may offer munge first, which conda's PMIx lacks, and would then refuse to start.
  if (environment_variable("PMIX_SECURITY_MODE").value_or("").find("native") != std::string::npos)
    ::setenv("PMIX_MCA_psec", "native", 0);
  if (environment_variable(launcher_variable)) ::prctl(PR_SET_PDEATHSIG, SIGKILL);
  ::signal(SIGXFSZ, SIG_IGN);  // A limit on file size is then an error, like a full disk.
  stop_on_signals();
}

void stop_on_signals() {
  for (const int signal : stop_signals) {
    struct sigaction action{};
    action.sa_handler = [](int) { request_stop(); };
    action.sa_flags = SA_RESTART | (signal == SIGINT ? static_cast<int>(SA_RESETHAND) : 0);
    ::sigaction(signal, &action, nullptr);
  }
}

void refuse_separate_worlds(int world_size) {
  const std::string tasks = environment_variable("SLURM_STEP_NUM_TASKS").value_or("1");
  // Under srun --pty, the first task is the user's shell, and the others have nothing to run.
  const bool is_interactive =
      environment_variable("SLURM_PTY_PORT") && environment_variable("SLURM_PROCID") == "0";
  if (world_size > 1 || tasks == "1" || is_interactive) return;
  throw InputError(
      "srun started {} tasks, but MPI did not join them, so each would run the whole job as rank "
      "0. Use srun --mpi=pmix, or mpirun",
      tasks);
}

}  // namespace domsweep::cluster
