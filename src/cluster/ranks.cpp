#include "domsweep/cluster/ranks.hpp"

#include <thread>

#include "backoff.hpp"
#include "communicator.hpp"
#include "domsweep/core/error.hpp"
#include "domsweep/core/stop.hpp"

namespace domsweep::cluster {
namespace {

/// An exception as bytes: its exit code, then its message.
std::string pack(const std::exception_ptr& thrown, int world_rank) {
  const auto packed = [&](ExitCode code, const std::exception& error) {
    const std::string who = world_rank == 0 ? "" : fmt::format("rank {}: ", world_rank);
    return static_cast<char>(code) + who + error.what();
  };
  try {
    std::rethrow_exception(thrown);
  } catch (const InputError& error) {
    return packed(ExitCode::bad_input, error);
  } catch (const Stopped& error) {
    return packed(ExitCode::stopped, error);
  } catch (const std::exception& error) {
    return packed(ExitCode::failed, error);
  }
}

[[noreturn]] void throw_packed(std::string_view error) {
  const auto code = static_cast<ExitCode>(error.front());
  if (code == ExitCode::stopped) throw Stopped();
  if (code == ExitCode::bad_input) throw InputError("{}", error.substr(1));
  throw Error("{}", error.substr(1));
}

int count_of(const auto& values) { return static_cast<int>(values.size()); }

}  // namespace

void Ranks::Communicator::complete(const std::function<void(MPI_Comm, MPI_Request*)>& start) const {
  MPI_Request request = MPI_REQUEST_NULL;
  start(handle, &request);
  const Backoff backoff;
  for (int done = 0; MPI_Test(&request, &done, MPI_STATUS_IGNORE) == MPI_SUCCESS && done == 0;) {
    if (deadline && backoff.waited_seconds() > deadline->seconds)
      deadline->give_up(deadline->missed());
    std::this_thread::sleep_for(backoff.next());
  }
}

Ranks::Ranks(std::shared_ptr<const Communicator> communicator)
    : communicator_(std::move(communicator)) {
  MPI_Comm_rank(MPI_COMM_WORLD, &world_rank_);
  MPI_Comm_rank(communicator_->handle, &rank_);
  MPI_Comm_size(communicator_->handle, &size_);
}

void Ranks::send(int to, std::string_view bytes, int channel) const {
  communicator_->complete([&](MPI_Comm ranks, MPI_Request* request) {
    MPI_Isend(bytes.data(), count_of(bytes), MPI_BYTE, to, channel, ranks, request);
  });
}

std::optional<Message> Ranks::try_receive(int channel) const {
  int waiting = 0;
  MPI_Status status;
  // The first probe may only set the library's progress going.
  for (int probe = 0; probe < 2 && waiting == 0; ++probe) {
    MPI_Iprobe(MPI_ANY_SOURCE, channel, communicator_->handle, &waiting, &status);
  }
  if (waiting == 0) return std::nullopt;

  int size = 0;
  MPI_Get_count(&status, MPI_BYTE, &size);
  Message message{.sender = status.MPI_SOURCE, .bytes = std::string(size, '\0')};
  MPI_Recv(message.bytes.data(), size, MPI_BYTE, message.sender, channel, communicator_->handle,
           MPI_STATUS_IGNORE);
  return message;
}

Message Ranks::receive(int channel) const {
  for (const Backoff backoff;; std::this_thread::sleep_for(backoff.next())) {
    if (auto message = try_receive(channel)) return *message;
  }
}

Ranks Ranks::split(int colour, std::optional<train::Deadline> deadline) const {
  const auto part = std::make_shared<Communicator>();
  part->deadline = std::move(deadline);
  MPI_Comm_split(communicator_->handle, colour, rank_, &part->handle);
  return Ranks(part);
}

Ranks Ranks::on_this_node() const {
  const auto node = std::make_shared<Communicator>();
  MPI_Comm_split_type(communicator_->handle, MPI_COMM_TYPE_SHARED, rank_, MPI_INFO_NULL,
                      &node->handle);
  return Ranks(node);
}

std::string Ranks::broadcast(std::string bytes, int from) const {
  int size = count_of(bytes);
  communicator_->complete([&](MPI_Comm ranks, MPI_Request* request) {
    MPI_Ibcast(&size, 1, MPI_INT, from, ranks, request);
  });
  bytes.resize(size);
  communicator_->complete([&](MPI_Comm ranks, MPI_Request* request) {
    MPI_Ibcast(bytes.data(), size, MPI_BYTE, from, ranks, request);
  });
  return bytes;
}

std::vector<std::string> Ranks::gather(std::string_view bytes) const {
  std::string joined(bytes.size() * size_, '\0');
  communicator_->complete([&](MPI_Comm ranks, MPI_Request* request) {
    MPI_Iallgather(bytes.data(), count_of(bytes), MPI_BYTE, joined.data(), count_of(bytes),
                   MPI_BYTE, ranks, request);
  });
  std::vector<std::string> parts(size_);
  for (std::size_t i = 0; i < parts.size(); ++i)
    parts[i] = joined.substr(i * bytes.size(), bytes.size());
  return parts;
}

void Ranks::sum(std::span<float> values) const {
  communicator_->complete([&](MPI_Comm ranks, MPI_Request* request) {
    MPI_Iallreduce(MPI_IN_PLACE, values.data(), count_of(values), MPI_FLOAT, MPI_SUM, ranks,
                   request);
  });
}

void Ranks::vote(std::span<std::int64_t> values, const std::exception_ptr& error) const {
  std::vector<std::int64_t> ballot(values.begin(), values.end());
  ballot.push_back(error ? rank_ : size_);
  communicator_->complete([&](MPI_Comm ranks, MPI_Request* request) {
    MPI_Iallreduce(MPI_IN_PLACE, ballot.data(), count_of(ballot), MPI_INT64_T, MPI_MIN, ranks,
                   request);
  });
  const auto first_failed = static_cast<int>(ballot.back());
  if (first_failed < size_)
    throw_packed(broadcast(error ? pack(error, world_rank_) : "", first_failed));
  std::copy_n(ballot.begin(), values.size(), values.begin());
}

void Ranks::together(const std::function<void()>& step) const {
  std::exception_ptr error;
  try {
    step();
  } catch (...) {
    error = std::current_exception();
  }
  vote({}, error);
}

}  // namespace domsweep::cluster
