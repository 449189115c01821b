#pragma once

#include <set>
#include <unordered_map>

#include "domsweep/core/hash.hpp"
#include "domsweep/store/store.hpp"
#include "jobs/order/annealing.hpp"

namespace domsweep::jobs {

/// The dev score of each prefix that one model and seed have been trained on.
///
/// A search makes hundreds of thousands, too many for a file each. So the tasks' files are merged
/// (folded) into a few large ones, and only then removed. Chains store no state: they resume by
/// replaying their steps over these scores.
class ScoreBook {
 public:
  /// `conditions` covers all that decides a score, but for the prefix.
  explicit ScoreBook(const Digest& conditions) : family_("scores-" + conditions.hex() + "-") {}

  std::optional<double> find(Prefix prefix) const;

  /// A task of this name is about to run.
  void expect(Prefix prefix, std::string task) { expected_[key_of(prefix)] = std::move(task); }

  /// Whether it was expected and did not come.
  bool is_lost(Prefix prefix) const { return lost_.contains(key_of(prefix)); }

  void collect(const store::Store& store);

  /// Merges the scores that have their own files into one, if there are at least `least`.
  void fold(const store::Store& store, std::size_t least);

  std::size_t count_diverged() const;

 private:
  using Key = std::int64_t;
  static Key key_of(Prefix prefix) { return static_cast<Key>(digest_of(prefix).low); }

  void read_folded(const store::Store& store);

  std::string family_;
  std::unordered_map<Key, double> scores_;
  std::map<Key, std::string> expected_;
  std::map<Key, std::string> unfolded_;
  std::set<Key> lost_;
  std::set<std::string> files_read_;
};

}  // namespace domsweep::jobs
