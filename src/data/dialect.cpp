#include "dialect.hpp"

#include <algorithm>
#include <optional>
#include <ranges>
#include <string>
#include <vector>

#include "columns.hpp"
#include "domsweep/core/error.hpp"
#include "domsweep/data/folding.hpp"
#include "formats.hpp"

namespace domsweep::data {
namespace {

constexpr std::size_t npos = std::string_view::npos;
constexpr std::string_view delimiters = "\t;,";
constexpr std::size_t lines_to_search = 10;

auto split(std::string_view text, char delimiter) {
  return std::views::split(text, delimiter) | std::views::transform([](auto part) {
           return std::string_view(part.begin(), part.end());
         });
}

std::optional<Dialect> find_line(std::string_view text, std::string_view signs,
                                 const auto& is_header) {
  for (const std::string_view line : split(text, '\n') | std::views::take(lines_to_search)) {
    for (const char delimiter : signs) {
      std::vector<std::string> cells;
      for (const std::string_view cell : split(line, delimiter) | std::views::take(max_columns))
        std::erase(cells.emplace_back(cell), '"');
      if (!is_header(cells)) continue;
      return Dialect{.delimiter = delimiter,
                     .has_header = true,
                     .start = static_cast<std::size_t>(line.data() - text.data())};
    }
  }
  return std::nullopt;
}

/// The surest sign of a header is looked for first, since a title may be the word "review".
std::optional<Dialect> find_header(std::string_view text, const config::Domain& domain,
                                   bool is_plain) {
  using LineCells = std::span<const std::string>;
  auto found = find_line(text, delimiters, [&](LineCells cells) {
    return names_text(cells, domain) && names_label(cells, domain);
  });
  if (found || domain.labels != config::Labels::ignored) return found;
  // In plain text, a later line that happens to hold such a word is a text like any other.
  if (is_plain) text = text.substr(0, text.find('\n', text.find_first_not_of(" \t\n")));
  found = find_line(text, is_plain ? "\t" : delimiters,
                    [&](LineCells cells) { return cells.size() > 1 && names_text(cells, domain); });
  return found ? found : find_line(text, {&no_delimiter, 1}, [&](LineCells cells) {
    return names_text(cells, domain);
  });
}

/// The delimiter that the most opening lines hold; the earlier one on a tie.
Dialect without_header(std::string_view text) {
  const auto lines_holding = [&](char delimiter) {
    return std::ranges::count_if(
        split(text, '\n') | std::views::take(lines_to_search),
        [&](std::string_view line) { return line.find(delimiter) != npos; });
  };
  return {.delimiter = std::ranges::max(delimiters, {}, lines_holding),
          .start = text.rfind('\n', text.find_first_not_of(" \t\n")) + 1};
}

struct Quotes {
  std::size_t first_unclosed = npos;
  bool span_lines = false;
};

/// Arrow takes a cell whose quote never closes to run on through later rows, without a word.
Quotes survey_quotes(std::string_view text, const Dialect& dialect) {
  const auto is_edge = [&](std::size_t at) {
    return text[at] == dialect.delimiter || text[at] == '\n';
  };
  Quotes quotes;
  for (std::size_t at = text.find('"', dialect.start); at != npos; at = text.find('"', at + 1)) {
    if (at > 0 && !is_edge(at - 1)) continue;
    const std::size_t opening = at;
    at = text.find('"', at + 1);
    while (at != npos && text[at + 1] == '"') at = text.find('"', at + 2);
    if (at == npos || !is_edge(text.find_first_not_of(' ', at + 1)))
      return {.first_unclosed = opening};
    quotes.span_lines |= text.substr(opening, at - opening).find('\n') != npos;
  }
  return quotes;
}

bool every_line_is_a_row(std::string_view table) {
  const auto tabs = [](std::string_view line) { return std::ranges::count(line, '\t'); };
  const auto expected = tabs(table.substr(0, table.find('\n')));
  return expected > 0 && std::ranges::all_of(split(table, '\n'), [&](std::string_view line) {
           return tabs(line) == expected || trim(line).empty();
         });
}

}  // namespace

std::size_t line_at(std::string_view text, std::size_t offset) {
  return 1 + std::ranges::count(text.substr(0, offset), '\n');
}

Dialect find_dialect(std::string_view text, const config::Domain& domain, const fs::path& path) {
  const bool is_plain = format_of(path, domain) == "txt";
  Dialect dialect = find_header(text, domain, is_plain).value_or(without_header(text));
  const bool has_columns =
      dialect.delimiter == '\t' && every_line_is_a_row(text.substr(dialect.start));
  if (is_plain && domain.labels == config::Labels::ignored && !dialect.has_header && !has_columns)
    return {.delimiter = no_delimiter, .quoted = false, .start = dialect.start};

  const Quotes quotes = survey_quotes(text, dialect);
  if (dialect.delimiter == '\t' || dialect.delimiter == no_delimiter) {
    // Spreadsheets quote TSV cells. Most other programs do not, and a text may start with a quote.
    dialect.quoted = quotes.first_unclosed == npos && !(quotes.span_lines && has_columns);
  } else if (quotes.first_unclosed != npos) {
    throw InputError(
        "{}:{}: a cell opens with a quote mark and does not close with one; inside a "
        "quoted cell, write \" as \"\"",
        path.string(), line_at(text, quotes.first_unclosed));
  }
  return dialect;
}

}  // namespace domsweep::data
