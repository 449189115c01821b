#pragma once

#include <algorithm>
#include <optional>
#include <span>

#include "domsweep/data/readers.hpp"

namespace domsweep::data {

struct Cell {
  std::string text;        ///< Empty if there is no value.
  bool is_nested = false;  ///< A list or an object, whose text is JSON.
  std::string code;        ///< Of a class, if the file numbers them and `text` is its name.
};

/// Where a table keeps each part of its rows.
struct Columns {
  std::size_t text = 0;
  std::optional<std::size_t> label;
  std::optional<std::size_t> id;
  std::optional<std::size_t> passage;
  std::optional<std::size_t> answer_start;
  std::optional<std::size_t> sentence;    ///< If each row is a word.
  std::optional<std::size_t> verdict;     ///< Prodigy's.
  std::optional<std::size_t> annotation;  ///< Label Studio's, which marks a text as done.
  std::optional<std::size_t> annotator;
  std::optional<std::size_t> ground_truth;
  std::optional<std::size_t> second_text;
  std::vector<std::size_t> indicators;  ///< Multi-hot columns of 0 and 1, in place of `label`.
};

/// The cells that a table must fill in.
struct WantedCells {
  std::vector<std::size_t> columns;
  OtherColumns others = OtherColumns::skip;

  bool needs(std::size_t column) const { return std::ranges::count(columns, column) > 0; }
  bool wants(std::size_t column) const { return others != OtherColumns::skip || needs(column); }
};

/// A file as columns of text. Each format is an adapter onto this, and read_table does the rest.
class Table {
 public:
  /// It gets a cell for each name, and returns false to stop.
  using Visitor = std::function<bool(std::span<const Cell>, std::size_t line)>;

  virtual ~Table() = default;

  /// From the first row, each time.
  virtual void for_each(const WantedCells& wanted, const Visitor& visit) = 0;

  /// For a format whose labels are in none of its columns.
  virtual bool adds_labels() const { return false; }
  virtual void hand_on(const RawRow& row, const RowSink& sink) { sink(row); }

  std::string format;  ///< As shown.
  std::string file;
  std::string where;               ///< The header's file, and perhaps its line.
  std::vector<std::string> names;  ///< One may be empty, and more may turn up as rows are read.
  std::optional<Columns> columns;  ///< If they are known other than by name.
  bool is_grid = false;            ///< As a spreadsheet saves it.
  bool has_title = false;
};

/// Throws InputError.
Layout read_table(Table& table, const config::Domain& domain, const RowSink& sink,
                  OtherColumns others);

}  // namespace domsweep::data
