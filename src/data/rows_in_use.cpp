#include "rows_in_use.hpp"

#include <algorithm>
#include <tuple>

namespace domsweep::data {
namespace {

/// Calls `visit(first, end)` for each run of items with one `key`.
void for_each_run(const auto& items, const auto& key, const auto& visit) {
  for (auto first = items.begin(); first != items.end();) {
    const auto end = std::find_if(first, items.end(),
                                  [&](const auto& item) { return key(item) != key(*first); });
    visit(first, end);
    first = end;
  }
}

}  // namespace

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

void Census::describe(Domain& domain) {
  std::ranges::sort(texts_);
  domain.tally.repeats = std::ranges::unique(texts_).size();

  std::ranges::sort(entries_);
  domain.places.reserve(entries_.size());
  const auto text_of = [](const Entry& entry) { return std::tie(entry.place, entry.question); };
  for_each_run(entries_, text_of, [&](auto first, auto end) {
    domain.tally.repeats += end - first - 1;
    domain.tally.conflicting += first->label != end[-1].label ? 1 : 0;
    if (domain.places.empty() || domain.places.back() != first->place)
      domain.places.push_back(first->place);
  });
}

std::vector<std::uint64_t> Census::places_in(const config::Split& sizes) const {
  std::vector<std::uint64_t> places;
  SplitRoom room(sizes);
  for_each_run(
      entries_, [](const Entry& entry) { return entry.place; },
      [&](auto first, auto end) {
        if (room.take(end - first)) places.push_back(first->place);
      });
  return places;
}

}  // namespace domsweep::data
