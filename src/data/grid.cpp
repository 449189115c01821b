#include "grid.hpp"

#include <fmt/format.h>

#include <array>
#include <map>
#include <ranges>

#include "columns.hpp"
#include "domsweep/core/hash.hpp"
#include "domsweep/core/spreadsheet.hpp"
#include "domsweep/data/folding.hpp"
#include "domsweep/data/labels.hpp"

namespace domsweep::data {
namespace {

std::size_t count_filled(const std::vector<std::string>& cells) {
  return std::ranges::count_if(cells, [](const std::string& cell) { return !trim(cell).empty(); });
}

/// A word such as "review" may be a value. It is a column name if it is in the first row or set
/// apart from a title, and does not recur in its column.
bool stands_as_header(const Opening& opening, std::size_t at, std::size_t column, bool is_sure) {
  const std::vector<std::string>& cells = opening[at];
  const bool recurs = std::ranges::any_of(opening, [&](const auto& other) {
    return other != cells && column < other.size() && other[column] == cells[column];
  });
  if (recurs) return false;
  if (at == 0 || is_sure || count_filled(opening[at - 1]) == 0) return true;
  return std::ranges::all_of(opening | std::views::take(at), [&](const auto& above) {
    return count_filled(above) < count_filled(cells);
  });
}

/// What pandas calls columns that have no names: 0, 1, ..., after any for its index.
std::optional<std::size_t> first_counted_column(std::span<const std::string> cells) {
  const std::size_t first = cells.front().empty() ? 1 : 0;
  for (std::size_t column = first; column < cells.size(); ++column) {
    if (cells[column] != std::to_string(column - first)) return std::nullopt;
  }
  return cells.size() > 1 ? std::optional(first) : std::nullopt;
}

struct ColumnSurvey {
  std::size_t rows = 0;
  std::size_t bytes = 0;
  std::size_t after_space = 0;
  bool starts_with_number = false;
  Digest first;
  std::map<Digest, std::size_t> uses;

  void add(std::string_view cell) {
    const std::string label = canonical_label(cell);
    if (rows++ == 0) {
      first = digest_bytes(label);
      starts_with_number = label_number(label).has_value();
    }
    bytes += cell.size();
    after_space += cell.starts_with(' ') ? 1 : 0;
    ++uses[digest_bytes(label)];
  }
};

}  // namespace

bool is_blank(std::span<const Cell> cells) {
  return std::ranges::all_of(cells, [](const Cell& cell) { return trim(cell.text).empty(); });
}

std::optional<Header> find_header(const Opening& opening, const config::Domain& domain) {
  constexpr std::size_t lines_to_search = 10;
  std::optional<Header> best;
  for (std::size_t at = 0; at < std::min(opening.size(), lines_to_search); ++at) {
    const std::vector<std::string>& cells = opening[at];
    const std::optional<std::size_t> text = column_naming_text(cells, domain);
    if (!text) continue;
    if (names_label(cells, domain)) return Header{Header::Sign::text_and_label, at + 1};
    const auto sign = cells.size() > 1 ? Header::Sign::text : Header::Sign::lone_text;
    if ((!best || sign > best->sign) &&
        stands_as_header(opening, at, *text, surely_names_text(cells[*text], domain)))
      best = Header{sign, at + 1};
  }
  return best;
}

Grid::Grid(const fs::path& path, const config::Domain& settings) : domain(settings) {
  file = path;
  is_grid = true;
}

void Grid::for_each(const WantedCells& /*wanted*/, const Visitor& visit) {
  for_each_row([&](std::vector<Cell>& cells, std::size_t line) {
    // Files joined with cat repeat their header. In one column, that could as well be a text.
    const bool may_be_header = line == first_line || cells.size() > 1;
    if (is_blank(cells) || (may_be_header && std::ranges::equal(cells, header_, {}, &Cell::text)))
      return true;
    if (domain.labels == config::Labels::returned) {
      for (Cell& cell : cells) cell.text = std::string(unguarded(cell.text));
    }
    return visit(cells, line);
  });
}

void Grid::find_names(bool has_known_header) {
  for_each_row([&](const std::vector<Cell>& cells, std::size_t line) {
    first_line = line;
    if (is_blank(cells)) return true;
    std::ranges::transform(cells, std::back_inserter(names), &Cell::text);
    return false;
  });
  if (names.empty()) return;
  where = fmt::format("{}:{}", file, first_line);

  const std::optional<std::size_t> counted = first_counted_column(names);
  if (has_known_header || counted) header_ = names;
  const bool is_numbered = has_column_numbers(domain, names.size());
  if (!has_known_header && !is_numbered) {
    columns = guess_columns(counted.value_or(0));
    if (!columns) header_ = names;
  }
  if (header_.empty()) names.assign(names.size(), "");
  if (header_.empty()) format += ", with no header";
  if (!header_.empty() && first_line > 1) format += fmt::format(", from line {}", first_line);
}

/// Of two columns, the shorter is the label if it also varies less. But a first label that is a
/// word found nowhere else is more likely part of a header that we do not know, and a space after
/// each comma is prose.
std::optional<Columns> Grid::guess_columns(std::size_t first_column) {
  if (names.size() < first_column + 2 || domain.of_questions() || domain.text.index() != 0 ||
      domain.text_pair.index() != 0 || domain.label.index() != 0)
    return std::nullopt;
  constexpr std::size_t rows_to_survey = 10'000;
  std::array<ColumnSurvey, 2> surveys;
  bool has_more = false;  // A delimiter at each line's end adds only an empty column.
  for_each({}, [&](std::span<const Cell> cells, std::size_t /*line*/) {
    has_more = !is_blank(cells.subspan(first_column + 2));
    for (std::size_t i = 0; i < surveys.size(); ++i) surveys[i].add(cells[first_column + i].text);
    return !has_more && surveys[0].rows < rows_to_survey;
  });
  if (has_more) return std::nullopt;
  const std::size_t shorter = surveys[0].bytes <= surveys[1].bytes ? 0 : 1;
  ColumnSurvey& label = surveys[shorter];
  const bool is_prose = 2 * surveys[1].after_space > label.rows;
  const bool is_label =
      label.starts_with_number || (label.uses.size() <= surveys[1 - shorter].uses.size() &&
                                   label.uses[label.first] > 1 && !is_prose);
  if (!is_label) return std::nullopt;
  Columns found{.text = first_column + 1 - shorter};
  if (domain.labels != config::Labels::ignored) found.label = first_column + shorter;
  return found;
}

}  // namespace domsweep::data
