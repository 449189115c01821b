#include "dialect.hpp"

#include <algorithm>
#include <ranges>

#include "csv_records.hpp"
#include "domsweep/data/folding.hpp"
#include "formats.hpp"
#include "grid.hpp"

namespace domsweep::data {
namespace {

using Lines = std::vector<std::string>;

bool has_content(std::string_view line) { return !trim(line).empty(); }

Lines first_lines(TextFile file) {
  Lines lines;
  std::size_t bytes = 0;
  while (lines.size() < opening_lines && bytes < max_record_bytes) {
    const auto line = file.next_line();
    if (!line) break;
    bytes += lines.emplace_back(*line).size();
  }
  return lines;
}

/// Roughly, since the quoting is not known yet.
Opening split_at(char delimiter, const Lines& lines) {
  Opening opening;
  for (const std::string& line : lines) {
    std::vector<std::string>& cells = opening.emplace_back();
    for (const auto cell : std::views::split(line, delimiter) | std::views::take(max_columns))
      std::erase(cells.emplace_back(cell.begin(), cell.end()), '"');
  }
  return opening;
}

std::optional<Dialect> by_header(const Lines& lines, const config::Domain& domain,
                                 bool may_be_prose) {
  const auto top =
      static_cast<std::size_t>(std::ranges::find_if(lines, has_content) - lines.begin()) + 1;
  std::optional<Header> best;
  Dialect dialect{.has_header = true};
  for (const char delimiter : {no_delimiter, '\t', ';', ',', '|'}) {
    const std::optional<Header> header = find_header(split_at(delimiter, lines), domain);
    if (!header || (header->sign == Header::Sign::lone_text) != (delimiter == no_delimiter))
      continue;
    // In plain text, a line that happens to hold such a word is a text like any other.
    if (may_be_prose && header->sign != Header::Sign::text_and_label &&
        (header->line != top || (delimiter != '\t' && delimiter != no_delimiter)))
      continue;
    if (best &&
        (header->sign < best->sign || (header->sign == best->sign && header->line >= best->line)))
      continue;
    best = header;
    dialect.delimiter = delimiter;
  }
  if (!best) return std::nullopt;
  dialect.first_line = best->line;
  dialect.has_title = best->line > top;
  return dialect;
}

/// The delimiter that the most opening lines hold; the earlier one on a tie.
Dialect without_header(const Lines& lines) {
  const auto lines_holding = [&](char delimiter) {
    return std::ranges::count_if(
        lines, [&](const std::string& line) { return line.find(delimiter) != std::string::npos; });
  };
  return {.delimiter = std::ranges::max({'\t', ';', ','}, {}, lines_holding)};
}

bool every_line_is_a_row(TextFile file, const Dialect& dialect) {
  if (dialect.delimiter != '\t') return false;
  CsvRecords records(std::move(file), '\t', false, dialect.first_line);
  std::size_t width = 0;
  for (std::vector<Cell> cells; records.next(cells) == CsvRecords::Found::record;) {
    if (is_blank(cells)) continue;
    if (width == 0) width = cells.size();
    if (cells.size() != width || width == 1) return false;
  }
  return true;
}

/// Spreadsheets quote TSV cells. Most other programs do not, and a text may start with a quote.
bool is_quoted(const fs::path& path, const config::Domain& domain, const Dialect& dialect) {
  CsvRecords records(TextFile(path, domain), dialect.delimiter, true, dialect.first_line);
  bool spans_lines = false;
  std::vector<Cell> cells;
  for (CsvRecords::Found found{}; (found = records.next(cells)) != CsvRecords::Found::end;) {
    if (found == CsvRecords::Found::open_quote) return false;
    spans_lines |= records.spans_lines();
  }
  return !spans_lines || !every_line_is_a_row(TextFile(path, domain), dialect);
}

}  // namespace

Dialect find_dialect(const fs::path& path, const config::Domain& domain) {
  const bool may_be_prose =
      domain.labels == config::Labels::ignored && format_of(path, domain) == "txt";
  const Lines lines = first_lines(TextFile(path, domain));
  Dialect dialect = by_header(lines, domain, may_be_prose).value_or(without_header(lines));
  if (may_be_prose && !dialect.has_header && !every_line_is_a_row(TextFile(path, domain), dialect))
    return {.delimiter = no_delimiter, .quoted = false};
  if (dialect.delimiter == '\t' || dialect.delimiter == no_delimiter)
    dialect.quoted = is_quoted(path, domain, dialect);
  return dialect;
}

}  // namespace domsweep::data
