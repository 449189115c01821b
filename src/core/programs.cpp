#include "domsweep/core/programs.hpp"

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>

#include "build_facts.hpp"
#include "domsweep/core/environment.hpp"
#include "domsweep/core/error.hpp"
#include "domsweep/core/files.hpp"

namespace domsweep {
namespace {

constexpr int not_started = 127;

std::vector<char*> words_of(std::vector<std::string>& command) {
  std::vector<char*> words;
  words.reserve(command.size() + 1);
  for (std::string& word : command) words.push_back(word.data());
  words.push_back(nullptr);
  return words;
}

}  // namespace

std::string this_program() { return fs::read_symlink("/proc/self/exe"); }

std::string python_program() {
  return environment_variable("DOMSWEEP_PYTHON").value_or(built_with_python);
}

void become(std::vector<std::string>& command) {
  ::execvp(command.front().c_str(), words_of(command).data());
  ::_exit(not_started);
}

int exit_code_of(int status, const std::string& program) {
  if (!WIFEXITED(status)) return -1;
  if (WEXITSTATUS(status) == not_started)
    throw InputError("cannot start {}; is it installed here?", program);
  return WEXITSTATUS(status);
}

/// Spawned and not forked, since a rank has threads and MPI's registered memory.
int run_program(std::vector<std::string> command) {
  std::fflush(nullptr);
  pid_t pid = 0;
  int status = W_EXITCODE(not_started, 0);
  if (::posix_spawnp(&pid, command.front().c_str(), nullptr, nullptr, words_of(command).data(),
                     environ) == 0)
    ::waitpid(pid, &status, 0);
  return exit_code_of(status, command.front());
}

}  // namespace domsweep
