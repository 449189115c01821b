#include "csv_records.hpp"

#include "domsweep/core/error.hpp"
#include "domsweep/core/wording.hpp"
#include "grid.hpp"

namespace domsweep::data {

CsvRecords::CsvRecords(TextFile file, char delimiter, bool quoted, std::size_t first_line)
    : file_(std::move(file)), delimiter_(delimiter), quoted_(quoted) {
  while (file_.line_number() + 1 < first_line && file_.next_line()) {
  }
}

CsvRecords::Found CsvRecords::next(std::vector<Cell>& cells) {
  const auto line = file_.next_line();
  if (!line) return Found::end;
  rest_ = *line;
  line_ = file_.line_number();
  bytes_ = rest_.size();
  for (std::size_t count = 1; count <= max_columns; ++count) {
    if (cells.size() < count) cells.emplace_back();
    std::string& cell = cells[count - 1].text;
    cell.clear();
    if (const std::size_t opened_on = file_.line_number();
        quoted_ && rest_.starts_with('"') && !take_quoted(cell)) {
      line_ = opened_on;
      return Found::open_quote;
    }
    const std::size_t end =
        delimiter_ == no_delimiter ? std::string_view::npos : rest_.find(delimiter_);
    cell += rest_.substr(0, end);
    if (end == std::string_view::npos) {
      cells.resize(count);
      return Found::record;
    }
    rest_.remove_prefix(end + 1);
  }
  throw InputError("{}: over {} columns", file_.name(), with_commas(max_columns));
}

bool CsvRecords::take_quoted(std::string& cell) {
  for (rest_.remove_prefix(1);;) {
    const std::size_t mark = rest_.find('"');
    cell += rest_.substr(0, mark);
    if (mark == std::string_view::npos) {
      const auto line = file_.next_line();
      if (!line) return false;
      rest_ = *line;
      bytes_ += rest_.size() + 1;
      if (bytes_ > max_record_bytes) return false;
      cell += '\n';
    } else if (rest_.remove_prefix(mark + 1); rest_.starts_with('"')) {
      rest_.remove_prefix(1);
      cell += '"';
    } else {
      const std::size_t next = rest_.find_first_not_of(' ');
      return next == std::string_view::npos || rest_[next] == delimiter_;
    }
  }
}

}  // namespace domsweep::data
