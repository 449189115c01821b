#pragma once

#include "table.hpp"
#include "text_file.hpp"

namespace domsweep::data {

/// The delimiter of a file with one column.
inline constexpr char no_delimiter = '\x1f';

/// A file's records, one at a time. Arrow's reader will not do: it lets a quote that never closes
/// run on through later rows without a word, and cannot tell a record's line.
class CsvRecords {
 public:
  enum class Found : unsigned char { record, end, open_quote };

  CsvRecords(TextFile file, char delimiter, bool quoted, std::size_t first_line);

  Found next(std::vector<Cell>& cells);

  /// Where the record starts, or the quote that stayed open.
  std::size_t line() const { return line_; }
  bool spans_lines() const { return file_.line_number() > line_; }

 private:
  bool take_quoted(std::string& cell);

  TextFile file_;
  char delimiter_;
  bool quoted_;
  std::string_view rest_;  ///< Of the current line.
  std::size_t line_ = 0;
  std::size_t bytes_ = 0;  ///< Of the record so far.
};

}  // namespace domsweep::data
