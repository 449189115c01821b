#pragma once

#include <array>
#include <deque>

#include "domsweep/data/corpus.hpp"

/// What it takes to split a domain without holding all its rows.
namespace domsweep::data {

/// Equal rows stay in their order.
void sort_by_place(std::vector<Row>& rows);

/// What is left of a target's test, dev, training and model-selection splits.
class SplitRoom {
 public:
  explicit SplitRoom(const config::Split& sizes);

  /// The first split that has room for a group of duplicates.
  std::optional<std::size_t> take(std::size_t rows);
  bool has_empty_split() const;

 private:
  std::array<std::size_t, 4> sizes_;
  std::array<std::size_t, 4> taken_{};
};

/// The last rows in the domain's order, which the pool comes from: `count` at least, and at most
/// twice that.
class LastRows {
 public:
  explicit LastRows(std::size_t count) : count_(count) {}

  bool wants(const Row& row) const { return row.place >= first_place_; }
  void add(Row row);

  /// Rows of this place may have been dropped. Those of later places have not.
  const Digest& first_place() const { return first_place_; }
  std::vector<Row> take() { return std::move(rows_); }

 private:
  std::size_t count_;
  Digest first_place_;
  std::vector<Row> rows_;
};

/// A few bytes for every row, from which follow the duplicates and the splits. Deques grow without
/// a copy.
class Census {
 public:
  explicit Census(bool can_be_target) : can_be_target_(can_be_target) {}

  void add(const Row& row);

  /// Fills in the domain's places, repeats and conflicts. Returns those of the places that splits
  /// of these sizes take, sorted.
  std::vector<std::uint64_t> finish(Domain& domain, const config::Split& sizes) &&;

 private:
  struct Entry {
    std::uint64_t place;
    std::uint32_t question;
    std::uint32_t label;

    auto operator<=>(const Entry&) const = default;
  };

  bool can_be_target_;
  std::deque<Entry> entries_;
  std::deque<std::uint64_t> texts_;  ///< Used instead if the domain cannot be a target.
};

}  // namespace domsweep::data
