#pragma once

#include <exception>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "domsweep/train/watchdog.hpp"

namespace domsweep::cluster {

struct Message {
  int sender = 0;
  std::string bytes;
};

/// An MPI communicator. Every wait sleeps, because a blocked MPI call would spin on a core that
/// could be training.
class Ranks {
 public:
  int rank() const { return rank_; }
  int size() const { return size_; }
  bool is_root() const { return rank_ == 0; }

  // Any thread may send, and each channel may have a thread that receives.
  void send(int to, std::string_view bytes, int channel = 0) const;
  std::optional<Message> try_receive(int channel = 0) const;
  Message receive(int channel = 0) const;

  // The rest are collective, and for one thread at a time.

  /// Groups the ranks by `colour`, keeping their order. The deadline applies to every wait in the
  /// new group.
  Ranks split(int colour, std::optional<train::Deadline> deadline = {}) const;
  Ranks on_this_node() const;

  /// Every rank gets the bytes that rank `from` passed.
  std::string broadcast(std::string bytes, int from = 0) const;

  /// An all-gather. Every rank must pass the same number of bytes.
  std::vector<std::string> gather(std::string_view bytes) const;

  void sum(std::span<float> values) const;

  /// An all-reduce to the minimum. If any rank passes an error, all throw that of the lowest such
  /// rank, so that none is left waiting.
  void vote(std::span<std::int64_t> values, const std::exception_ptr& error) const;

  /// Runs `step` on every rank. If it throws on any, it throws on all.
  void together(const std::function<void()>& step) const;
  void on_root(const std::function<void()>& step) const {
    together(is_root() ? step : [] {});
  }

 protected:
  struct Communicator;

  explicit Ranks(std::shared_ptr<const Communicator> communicator);

 private:
  std::shared_ptr<const Communicator> communicator_;
  int world_rank_ = 0;
  int rank_ = 0;
  int size_ = 1;
};

}  // namespace domsweep::cluster
