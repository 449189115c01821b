#include "domsweep/cluster/world.hpp"

#include <mpi.h>
#include <sched.h>

#include <algorithm>
#include <array>
#include <fstream>
#include <set>
#include <thread>

#include "backoff.hpp"
#include "domsweep/core/error.hpp"
#include "domsweep/core/stop.hpp"

// MPI's default error handler ends the job, naming the call, so no status needs checking here.
namespace domsweep::cluster {
namespace {

constexpr int message_tag = 0;

/// Starts a non-blocking call, and sleeps until it ends.
void complete(const auto& start) {
  MPI_Request request = MPI_REQUEST_NULL;
  start(&request);
  Backoff backoff;
  for (int done = 0; MPI_Test(&request, &done, MPI_STATUS_IGNORE) == MPI_SUCCESS && done == 0;) {
    std::this_thread::sleep_for(backoff.next());
  }
}

/// A core's hardware threads share its arithmetic units, so they count once.
int count_cores(const cpu_set_t& processors) {
  std::set<std::string> cores;
  for (int cpu = 0; cpu < CPU_SETSIZE; ++cpu) {
    if (!CPU_ISSET(cpu, &processors)) continue;
    std::string siblings = std::to_string(cpu);
    std::ifstream(
        fmt::format("/sys/devices/system/cpu/cpu{}/topology/thread_siblings_list", cpu)) >>
        siblings;
    cores.insert(siblings);
  }
  return static_cast<int>(cores.size());
}

int share_cores() {
  MPI_Comm node = MPI_COMM_NULL;
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
  int ranks = 1;
  MPI_Comm_size(node, &ranks);
  cpu_set_t mine{};
  cpu_set_t anyones{};
  ::sched_getaffinity(0, sizeof mine, &mine);
  MPI_Allreduce(&mine, &anyones, sizeof mine, MPI_BYTE, MPI_BOR, node);
  MPI_Comm_free(&node);
  return std::max(1, std::min(count_cores(mine), count_cores(anyones) / ranks));
}

/// An exception as bytes: its exit code, then its message.
std::string try_step(const std::function<void()>& step) {
  const auto pack = [](ExitCode code, const char* message) {
    return static_cast<char>(code) + std::string(message);
  };
  try {
    step();
    return {};
  } catch (const InputError& error) {
    return pack(ExitCode::bad_input, error.what());
  } catch (const Stopped& error) {
    return pack(ExitCode::stopped, error.what());
  } catch (const std::exception& error) {
    return pack(ExitCode::failed, error.what());
  }
}

}  // namespace

World::World() {
  int granted = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_SERIALIZED, &granted);
  if (granted < MPI_THREAD_SERIALIZED) throw Error("this MPI lacks MPI_THREAD_SERIALIZED");
  MPI_Comm_rank(MPI_COMM_WORLD, &rank_);
  MPI_Comm_size(MPI_COMM_WORLD, &size_);
  cores_per_rank_ = share_cores();
}

World::~World() { MPI_Finalize(); }

void World::send(int to, std::string_view bytes) const {
  complete([&](MPI_Request* request) {
    MPI_Isend(bytes.data(), static_cast<int>(bytes.size()), MPI_BYTE, to, message_tag,
              MPI_COMM_WORLD, request);
  });
}

std::optional<Message> World::try_receive() const {
  int waiting = 0;
  MPI_Status status;
  // The first probe may only set the library's progress going.
  for (int probe = 0; probe < 2 && waiting == 0; ++probe) {
    MPI_Iprobe(MPI_ANY_SOURCE, message_tag, MPI_COMM_WORLD, &waiting, &status);
  }
  if (waiting == 0) return std::nullopt;
  int size = 0;
  MPI_Get_count(&status, MPI_BYTE, &size);
  Message message{.sender = status.MPI_SOURCE, .bytes = std::string(size, '\0')};
  MPI_Recv(message.bytes.data(), size, MPI_BYTE, message.sender, message_tag, MPI_COMM_WORLD,
           MPI_STATUS_IGNORE);
  return message;
}

Message World::receive() const {
  for (Backoff backoff;; std::this_thread::sleep_for(backoff.next())) {
    if (auto message = try_receive()) return *message;
  }
}

std::string World::broadcast(std::string bytes, int from) const {
  int size = static_cast<int>(bytes.size());
  complete(
      [&](MPI_Request* request) { MPI_Ibcast(&size, 1, MPI_INT, from, MPI_COMM_WORLD, request); });
  bytes.resize(size);
  complete([&](MPI_Request* request) {
    MPI_Ibcast(bytes.data(), size, MPI_BYTE, from, MPI_COMM_WORLD, request);
  });
  return bytes;
}

void World::together(const std::function<void()>& step) const {
  const std::string own_error = try_step(step);
  int first = own_error.empty() ? size_ : rank_;
  complete([&](MPI_Request* request) {
    MPI_Iallreduce(MPI_IN_PLACE, &first, 1, MPI_INT, MPI_MIN, MPI_COMM_WORLD, request);
  });
  if (first == size_) return;

  const std::string error = broadcast(own_error, first);
  const std::string message = (first == 0 ? "" : fmt::format("rank {}: ", first)) + error.substr(1);
  const auto code = static_cast<ExitCode>(error.front());
  if (code == ExitCode::stopped) throw Stopped();
  if (code == ExitCode::bad_input) throw InputError("{}", message);
  throw Error("{}", message);
}

}  // namespace domsweep::cluster
