#include "rows_in_use.hpp"

#include <algorithm>
#include <tuple>
#include <utility>

namespace domsweep::data {

void sort_by_place(std::vector<Row>& rows) {
  std::ranges::stable_sort(rows, {}, [](const Row& row) {
    return std::tie(row.place, row.text_digest, row.label, row.answers, row.answer);
  });
}

SplitRoom::SplitRoom(const config::Split& sizes)
    : sizes_{sizes.test, sizes.dev, sizes.target_train, sizes.model_selection} {}

std::optional<std::size_t> SplitRoom::take(std::size_t rows) {
  for (std::size_t split = 0; split < sizes_.size(); ++split) {
    if (taken_[split] + rows > sizes_[split]) continue;
    taken_[split] += rows;
    return split;
  }
  return std::nullopt;
}

bool SplitRoom::has_empty_split() const {
  for (std::size_t split = 0; split < sizes_.size(); ++split) {
    if (sizes_[split] > 0 && taken_[split] == 0) return true;
  }
  return false;
}

void LastRows::add(Row row) {
  rows_.push_back(std::move(row));
  if (rows_.size() / 2 < count_) return;
  sort_by_place(rows_);
  rows_.erase(rows_.begin(), rows_.end() - static_cast<std::ptrdiff_t>(count_));
  if (!rows_.empty()) first_place_ = rows_.front().place;
}

void Census::add(const Row& row) {
  if (!can_be_target_) return texts_.push_back((row.passage ? row.text_digest : row.place).high);
  const Digest label = row.passage ? digest_of(row.answers) : digest_bytes(row.label);
  entries_.push_back({row.place.high,
                      row.passage ? static_cast<std::uint32_t>(row.text_digest.high) : 0,
                      static_cast<std::uint32_t>(label.low)});
}

std::vector<std::uint64_t> Census::finish(Domain& domain, const config::Split& sizes) && {
  std::ranges::sort(texts_);
  domain.tally.repeats = std::ranges::unique(texts_).size();

  std::ranges::sort(entries_);
  std::vector<std::uint64_t> in_splits;
  SplitRoom room(sizes);
  // Entries are erased as places are added, so peak memory does not grow.
  for (std::size_t group = 0; !entries_.empty();) {
    const Entry first = entries_.front();
    const auto end = std::ranges::find_if(entries_, [&](const Entry& entry) {
      return entry.place != first.place || entry.question != first.question;
    });
    const std::size_t duplicates = end - entries_.begin();
    domain.tally.repeats += duplicates - 1;
    domain.tally.conflicting += end[-1].label != first.label ? 1 : 0;
    entries_.erase(entries_.begin(), end);
    group += duplicates;
    if (!entries_.empty() && entries_.front().place == first.place) continue;
    domain.places.push_back(first.place);
    if (room.take(std::exchange(group, 0))) in_splits.push_back(first.place);
  }
  return in_splits;
}

}  // namespace domsweep::data
