#include <arrow/array/array_binary.h>
#include <arrow/csv/api.h>
#include <arrow/io/memory.h>
#include <arrow/table.h>

#include <algorithm>
#include <set>

#include "arrow_result.hpp"
#include "columns.hpp"
#include "dialect.hpp"
#include "domsweep/core/spreadsheet.hpp"
#include "domsweep/core/wording.hpp"
#include "domsweep/data/folding.hpp"
#include "domsweep/data/labels.hpp"
#include "formats.hpp"
#include "text_file.hpp"

namespace domsweep::data {
namespace {

/// Every cell as text, the header's too.
struct Cells {
  std::vector<std::shared_ptr<arrow::LargeStringArray>> columns;
  std::set<std::int64_t> skipped;  ///< Records, from 1, that were nothing but white space.

  std::int64_t rows() const { return columns.front()->length(); }
  std::string_view at(std::int64_t row, std::size_t column) const {
    return columns[column]->GetView(row);
  }
};

/// Of the first record, which Arrow holds all others to.
std::size_t count_columns(std::string_view text, const Dialect& dialect) {
  std::size_t columns = 1;
  bool opened_with_quote = false;
  bool in_quotes = false;
  char before = dialect.delimiter;
  for (const char c : text.substr(dialect.start)) {
    if (!in_quotes && c == '\n') break;
    if (!in_quotes && before == dialect.delimiter) opened_with_quote = dialect.quoted && c == '"';
    if (opened_with_quote && c == '"') in_quotes = !in_quotes;
    if (!in_quotes && c == dialect.delimiter) ++columns;
    before = c;
  }
  return columns;
}

Cells parse_cells(std::string_view text, const Dialect& dialect, const fs::path& path) {
  const std::size_t columns = count_columns(text, dialect);
  if (columns > max_columns)
    throw InputError("{}: over {} columns", path.string(), with_commas(max_columns));

  Cells cells;
  std::string ragged;
  const arrow::csv::ReadOptions read{
      .use_threads = false, .block_size = 2 * max_record_bytes, .autogenerate_column_names = true};
  arrow::csv::ParseOptions parse{.delimiter = dialect.delimiter,
                                 .quoting = dialect.quoted,
                                 .newlines_in_values = dialect.quoted,
                                 .ignore_empty_lines = false};
  parse.invalid_row_handler = [&](const arrow::csv::InvalidRow& row) {
    if (trim(row.text).empty()) {
      cells.skipped.insert(row.number);
      return arrow::csv::InvalidRowResult::Skip;
    }
    const std::size_t offset = text.find(fmt::format("\n{}\n", row.text), dialect.start) + 1;
    ragged = fmt::format("{}:{}: found {}, expected {}, in {}; quote any text that holds {:?}",
                         path.string(), line_at(text, offset), count_of(row.actual_columns, "cell"),
                         row.expected_columns, quote(row.text), dialect.delimiter);
    return arrow::csv::InvalidRowResult::Error;
  };
  arrow::csv::ConvertOptions convert;
  for (std::size_t column = 0; column < columns; ++column) {
    convert.column_types[fmt::format("f{}", column)] = arrow::large_utf8();
  }

  const auto input = std::make_shared<arrow::io::BufferReader>(
      std::make_shared<arrow::Buffer>(text.substr(dialect.start)));
  auto table = unwrap(arrow::csv::TableReader::Make(arrow::io::default_io_context(), input, read,
                                                    parse, convert),
                      path)
                   ->Read();
  if (!ragged.empty()) throw InputError("{}", ragged);
  const auto batch = unwrap(unwrap(std::move(table), path)->CombineChunksToBatch(), path);
  for (const auto& column : batch->columns()) {
    cells.columns.push_back(std::dynamic_pointer_cast<arrow::LargeStringArray>(column));
    if (!cells.columns.back())
      throw InputError("{}: the first row's quotes do not pair up", path.string());
  }
  return cells;
}

/// Of two unnamed columns, the shorter is the label. But a first label that is a word found
/// nowhere else is more likely part of a header that we do not know.
std::optional<Columns> guess_columns(const Cells& cells) {
  if (cells.columns.size() != 2) return std::nullopt;
  const auto length = [&](std::size_t column) {
    return cells.columns[column]->total_values_length();
  };
  const std::size_t label = length(0) <= length(1) ? 0 : 1;
  const std::string first = canonical_label(cells.at(0, label));
  bool is_label = label_number(first).has_value();
  for (std::int64_t row = 1; row < cells.rows() && !is_label; ++row) {
    is_label = canonical_label(cells.at(row, label)) == first;
  }
  if (!is_label) return std::nullopt;
  return Columns{{&RawRow::text, 1 - label}, {&RawRow::label, label}};
}

struct Header {
  Columns columns;
  std::vector<std::string> cells;  ///< Empty if the first row is no header.
};

Header read_header(const Cells& cells, const Dialect& dialect, const config::Domain& domain,
                   std::string_view source) {
  if (!dialect.has_header && !domain.of_questions() && domain.text.index() == 0 &&
      domain.label.index() == 0) {
    if (dialect.delimiter == no_delimiter) return {{{&RawRow::text, 0}}};
    if (auto guessed = guess_columns(cells)) return {std::move(*guessed)};
  }
  Header header;
  for (const auto& column : cells.columns) header.cells.emplace_back(column->GetView(0));
  header.columns = find_columns(header.cells, domain, source);
  const bool numbered = std::holds_alternative<std::size_t>(domain.text) &&
                        (std::holds_alternative<std::size_t>(domain.label) ||
                         domain.labels == config::Labels::ignored);
  if (numbered && !dialect.has_header) header.cells.clear();
  return header;
}

}  // namespace

void read_delimited(const fs::path& path, const config::Domain& domain, const RowSink& sink) {
  std::string text;
  TextFile file(path, domain);
  while (const auto line = file.next_line()) text.append(*line).push_back('\n');
  if (trim(text).empty()) return;

  const Dialect dialect = find_dialect(text, domain, path);
  const Cells cells = parse_cells(text, dialect, path);
  std::size_t line = line_at(text, dialect.start);
  const Header header =
      read_header(cells, dialect, domain, fmt::format("{}:{}", path.string(), line));

  // A title is reported as a row with no text, so that no line goes uncounted.
  if (!trim(std::string_view(text).substr(0, dialect.start)).empty()) sink({.line = 1});

  std::int64_t record = 1;
  for (std::int64_t row = 0; row < cells.rows(); ++row, ++record, ++line) {
    for (; cells.skipped.contains(record); ++record) ++line;
    RawRow raw{.line = line};
    // Files joined with cat repeat their header. In one column, that could as well be a text.
    bool is_header = !header.cells.empty() && (row == 0 || cells.columns.size() > 1);
    bool is_blank = true;
    for (std::size_t column = 0; column < cells.columns.size(); ++column) {
      const std::string_view cell = cells.at(row, column);
      line += std::ranges::count(cell, '\n');
      is_blank &= trim(cell).empty();
      is_header = is_header && cell == header.cells[column];
    }
    for (const auto& [field, column] : header.columns) {
      const std::string_view cell = cells.at(row, column);
      raw.*field = domain.labels == config::Labels::returned ? unguarded(cell) : cell;
    }
    if (!is_blank && !is_header) sink(raw);
  }
}

}  // namespace domsweep::data
