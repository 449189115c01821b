#include "jobs/order/score_book.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "jobs/operations/trials.hpp"

namespace domsweep::jobs {

std::optional<double> ScoreBook::find(Prefix prefix) const {
  const auto found = scores_.find(key_of(prefix));
  return found == scores_.end() ? std::nullopt : std::optional(found->second);
}

void ScoreBook::read_folded(const store::Store& store) {
  for (const std::string& name : store.names_starting(family_)) {
    const auto record = files_read_.insert(name).second ? store.find(name) : std::nullopt;
    if (!record) continue;
    const auto& scores = store::field<std::vector<double>>(*record, "dev");
    for (std::size_t i = 0; const Key key : store::field<store::Integers>(*record, "prefix"))
      scores_[key] = scores.at(i++);
  }
}

void ScoreBook::collect(const store::Store& store) {
  bool looks_further = scores_.empty();
  for (const auto& [key, task] : std::exchange(expected_, {})) {
    if (const auto result = find_result<DevScore::Result>(store, task)) {
      scores_[key] = result->score();
      unfolded_[key] = task;
    } else {
      lost_.insert(key);
      looks_further = true;  // Another job on this store may have folded it.
    }
  }
  if (looks_further) read_folded(store);
}

void ScoreBook::fold(const store::Store& store, std::size_t least) {
  if (unfolded_.size() < least) return;
  store::Integers keys;
  std::vector<double> scores;
  scores.reserve(unfolded_.size());
  for (const auto& [key, task] : unfolded_) scores.push_back(scores_.at(keys.emplace_back(key)));
  store.write(family_ + digest_of(keys).hex(), {{"prefix", keys}, {"dev", scores}});
  for (const auto& [key, task] : std::exchange(unfolded_, {})) store.remove(task);
}

std::size_t ScoreBook::count_diverged() const {
  return std::ranges::count_if(scores_, [](const auto& entry) { return std::isnan(entry.second); });
}

}  // namespace domsweep::jobs
