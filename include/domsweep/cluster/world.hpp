#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

namespace domsweep::cluster {

struct Message {
  int sender = 0;
  std::string bytes;
};

/// The MPI ranks of this job; without a launcher, this process alone. One thread at a time may use
/// it. Every wait sleeps, because a blocked MPI call would spin on a core that could be training.
class World {
 public:
  World();
  World(const World&) = delete;
  World& operator=(const World&) = delete;
  ~World();

  int rank() const { return rank_; }
  int size() const { return size_; }
  bool is_root() const { return rank_ == 0; }

  /// This rank's share of the physical cores that the ranks on its node may use.
  int cores_per_rank() const { return cores_per_rank_; }

  void send(int to, std::string_view bytes) const;
  std::optional<Message> try_receive() const;
  Message receive() const;

  /// Collective. Every rank gets the bytes that rank `from` passed.
  std::string broadcast(std::string bytes, int from = 0) const;

  /// Collective. Runs `step` on every rank; if it throws on any, all throw the lowest such rank's
  /// error, so that none is left waiting.
  void together(const std::function<void()>& step) const;

 private:
  int rank_ = 0;
  int size_ = 1;
  int cores_per_rank_ = 1;
};

}  // namespace domsweep::cluster
