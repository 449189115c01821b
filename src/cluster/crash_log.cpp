#include "domsweep/cluster/crash_log.hpp"

#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <fstream>

#include "child.hpp"
#include "domsweep/nn/gpu.hpp"

namespace domsweep::cluster {
namespace {

constexpr std::size_t name_bytes = 256;
constexpr std::size_t shared_bytes = name_bytes * nn::Gpu::most_streams;
constexpr int deaths_to_set_aside = 2;  // One may be bad luck.
constexpr int killed_by_signal = 128;

[[noreturn]] void watch(Child& rank, const fs::path& folder, const char* running) {
  const int status = rank.wait([](int /*signal*/) { return SIGUSR1; });
  if (WIFEXITED(status)) ::_exit(WEXITSTATUS(status));
  for (const char* name = running; name < running + shared_bytes; name += name_bytes) {
    if (*name != '\0') std::ofstream(unique_sibling(folder / name, ".crash")).close();
  }
  ::_exit(killed_by_signal + WTERMSIG(status));
}

}  // namespace

CrashLog::CrashLog(const fs::path& folder) {
  fs::create_directories(folder);
  for (const auto& entry : fs::directory_iterator(folder)) ++deaths_[entry.path().stem().stem()];

  void* shared =
      ::mmap(nullptr, shared_bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (shared == MAP_FAILED) throw std::bad_alloc();
  running_ = {static_cast<char*>(shared), shared_bytes};
  if (Child rank; !rank.is_this_process()) watch(rank, folder, running_.data());
}

void CrashLog::note_running(std::size_t worker, std::string_view task) const {
  if (running_.empty()) return;
  const std::span name = running_.subspan(worker * name_bytes, name_bytes);
  name[task.copy(name.data(), name_bytes - 1)] = '\0';
}

bool CrashLog::keeps_killing(const std::string& task) const {
  const auto found = deaths_.find(task);
  return found != deaths_.end() && found->second >= deaths_to_set_aside;
}

}  // namespace domsweep::cluster
