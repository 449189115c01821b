#pragma once

#include <string>
#include <vector>

namespace domsweep {

std::string this_program();

/// DOMSWEEP_PYTHON, or else the one that the build found.
std::string python_program();

/// Runs a program from PATH to its end, and returns its exit code.
int run_program(std::vector<std::string> command);

/// Replaces a forked process with the command, as exec does.
[[noreturn]] void become(std::vector<std::string>& command);

/// From a wait status, or -1 after a signal. Throws InputError if the program could not start.
int exit_code_of(int status, const std::string& program);

}  // namespace domsweep
