#pragma once

#include <map>
#include <set>
#include <span>

#include "domsweep/data/corpus.hpp"
#include "jobs/outputs/table.hpp"

namespace domsweep::jobs {

/// Gives each column of the user's files a place in a table, in the order that they turn up.
class OwnColumns {
 public:
  /// A column whose name is taken gets "own_" before it.
  explicit OwnColumns(std::set<std::string> taken) : taken_(std::move(taken)) {}

  void learn(std::span<const data::OtherCell> cells);
  const std::vector<std::string>& names() const { return names_; }

  /// A cell for each name.
  Table::Row arrange(std::span<const data::OtherCell> cells) const;

 private:
  /// A file may repeat a column name, so a column is its name and which occurrence it is.
  using Column = std::pair<std::string, std::size_t>;

  std::set<std::string> taken_;
  std::vector<std::string> names_;
  std::map<Column, std::size_t> places_;
};

/// The table, which has a row for each of `rows`, and then the other columns of the user's files.
/// Names that would mean something in a file that comes back count as taken.
Table with_own_columns(const Table& table, std::span<const data::Row* const> rows);

}  // namespace domsweep::jobs
