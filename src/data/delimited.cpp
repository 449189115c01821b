// CSV, TSV, and plain text with a text a line.

#include <fmt/ranges.h>

#include <ranges>

#include "csv_records.hpp"
#include "dialect.hpp"
#include "domsweep/core/error.hpp"
#include "domsweep/core/wording.hpp"
#include "formats.hpp"
#include "grid.hpp"

namespace domsweep::data {
namespace {

std::string describe(const Dialect& dialect) {
  switch (dialect.delimiter) {
    case no_delimiter:
      return "a text a line";
    case '\t':
      return dialect.quoted ? "TSV" : "TSV without quoting";
    case ',':
      return "CSV";
    default:
      return fmt::format("CSV with {:?} between cells", dialect.delimiter);
  }
}

class DelimitedTable final : public Grid {
 public:
  DelimitedTable(const fs::path& path, const config::Domain& settings)
      : Grid(path, settings), dialect_(find_dialect(path, settings)) {
    format = describe(dialect_);
    first_line = dialect_.first_line;
    has_title = dialect_.has_title;
    if (dialect_.delimiter == no_delimiter && !dialect_.has_header && !domain.of_questions()) {
      names = {""};
      columns = Columns();
    } else {
      find_names(dialect_.has_header);
    }
  }

 private:
  void for_each_row(const RowVisitor& visit) override {
    CsvRecords records(TextFile(file, domain), dialect_.delimiter, dialect_.quoted, first_line);
    std::vector<Cell> cells;
    for (CsvRecords::Found found{}; (found = records.next(cells)) != CsvRecords::Found::end;) {
      if (found == CsvRecords::Found::open_quote) {
        throw InputError(
            "{}:{}: a cell opens with a quote mark and does not close with one; inside a "
            "quoted cell, write \" as \"\"",
            file, records.line());
      }
      if (!names.empty() && cells.size() != names.size() && !is_blank(cells))
        refuse_ragged(cells, records.line());
      if (!visit(cells, records.line())) return;
    }
  }

  [[noreturn]] void refuse_ragged(std::span<const Cell> cells, std::size_t line) const {
    const std::string row = fmt::to_string(
        fmt::join(cells | std::views::transform(&Cell::text), {&dialect_.delimiter, 1}));
    const bool may_be_lines = domain.labels == config::Labels::ignored && !dialect_.has_header;
    throw InputError(
        "{}:{}: found {}, expected {}, in {}; {}{}", file, line, count_of(cells.size(), "cell"),
        names.size(), quote(row),
        cells.size() > names.size()
            ? fmt::format("quote any text that holds {:?}", dialect_.delimiter)
            : "give each row all its cells, and quote any text that holds a line break",
        may_be_lines
            ? fmt::format(". If each line is one text, set {}.format = \"txt\"", domain.key())
            : "");
  }

  Dialect dialect_;
};

}  // namespace

Layout read_delimited(const fs::path& path, const config::Domain& domain, const RowSink& sink,
                      OtherColumns others) {
  DelimitedTable table(path, domain);
  return read_table(table, domain, sink, others);
}

}  // namespace domsweep::data
