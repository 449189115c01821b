#pragma once

#include <map>
#include <mutex>
#include <string>

namespace domsweep {

/// How far a long loop has got, so that the progress line moves between the ends of tasks.
class Activity {
 public:
  struct Count {
    std::size_t done = 0;
    std::size_t total = 0;
  };

  Activity(std::string unit, std::size_t total, std::size_t done = 0)
      : unit_(std::move(unit)), own_{0, total} {
    update([&](Count& all) { all.total += total; });
    advance(done);
  }
  Activity(const Activity&) = delete;
  Activity& operator=(const Activity&) = delete;
  ~Activity() {
    update([&](Count& all) { all = {all.done - own_.done, all.total - own_.total}; });
  }

  void advance(std::size_t count) {
    own_.done += count;
    update([&](Count& all) { all.done += count; });
  }

  /// The counts of this process's running loops, summed by unit.
  static std::map<std::string, Count> now() {
    const std::scoped_lock lock(mutex);
    return counts;
  }

 private:
  void update(const auto& change) const {
    const std::scoped_lock lock(mutex);
    change(counts[unit_]);
  }

  static inline std::mutex mutex;
  static inline std::map<std::string, Count> counts;

  std::string unit_;
  Count own_;
};

}  // namespace domsweep
