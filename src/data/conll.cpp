// CoNLL: a word a line with its tag first or last, and a blank line after each sentence.

#include <algorithm>
#include <ranges>

#include "domsweep/core/error.hpp"
#include "domsweep/core/wording.hpp"
#include "domsweep/data/folding.hpp"
#include "formats.hpp"
#include "tags.hpp"
#include "text_file.hpp"

namespace domsweep::data {
namespace {

using Fields = std::vector<std::string_view>;

/// Empty for a line between sentences.
Fields cells_of(std::string_view line) {
  line = trim(line);
  if (line.starts_with("-DOCSTART-")) return {};
  if (line.find('\t') == std::string_view::npos) return words_in(line);
  Fields cells;
  for (const auto cell : std::views::split(line, '\t')) {
    if (!cell.empty()) cells.push_back(trim({cell.begin(), cell.end()}));
  }
  return cells;
}

/// "#" is a word like any other if it has a tag.
bool is_comment(const Fields& cells) {
  return (cells.front() == "#" || cells.front().starts_with("# ")) && !looks_like_tag(cells.back());
}

struct Survey {
  std::size_t columns = 0;  ///< Of most lines.
  std::optional<std::size_t> tag_column;
};

Survey survey(const fs::path& path, const config::Domain& domain) {
  constexpr std::size_t lines_to_survey = 500;
  std::map<std::size_t, std::size_t> by_width{{0, 0}};
  std::size_t lines = 0;
  std::size_t tags_first = 0;
  std::size_t tags_last = 0;
  TextFile file(path, domain);
  for (std::optional<std::string_view> line;
       lines < lines_to_survey && (line = file.next_line());) {
    const Fields cells = cells_of(*line);
    if (cells.empty() || is_comment(cells)) continue;
    ++lines;
    ++by_width[cells.size()];
    tags_first += looks_like_tag(cells.front()) ? 1 : 0;
    tags_last += looks_like_tag(cells.back()) ? 1 : 0;
  }
  Survey found{std::ranges::max_element(by_width, {}, [](const auto& entry) {
                 return entry.second;
               })->first};
  if (found.columns > 1 && 2 * std::max(tags_first, tags_last) > lines)
    found.tag_column = tags_first > tags_last ? 0 : found.columns - 1;
  return found;
}

struct Layout {
  std::size_t columns;
  std::size_t word;
  std::optional<std::size_t> tag;
};

Layout find_layout(const fs::path& path, const config::Domain& domain) {
  const Survey found = survey(path, domain);
  const auto chosen = [&](const config::Column& column,
                          const char* key) -> std::optional<std::size_t> {
    if (column.index() == 0) return std::nullopt;
    const auto* number = std::get_if<std::size_t>(&column);
    if (number != nullptr && *number <= found.columns) return *number - 1;
    throw InputError("{}: {}.{} must be the number of one of its {}", path.string(), domain.key(),
                     key, count_of(found.columns, "column"));
  };
  std::optional<std::size_t> tag = chosen(domain.label, "label");
  if (!tag) tag = found.tag_column;
  if (!tag && found.columns > 0 && domain.labels != config::Labels::ignored) {
    throw InputError(
        "{}: neither the first nor the last column has tags like O and B-PER; set {}.label to "
        "their column's number",
        path.string(), domain.key());
  }
  return {found.columns, chosen(domain.text, "text").value_or(tag == 0 ? found.columns - 1 : 0),
          tag};
}

}  // namespace

bool looks_like_conll(const fs::path& path, const config::Domain& domain) {
  return survey(path, domain).tag_column.has_value();
}

void read_conll(const fs::path& path, const config::Domain& domain, const RowSink& sink) {
  const Layout layout = find_layout(path, domain);
  std::string words;
  std::string tags;
  std::size_t first_line = 0;
  const auto end_sentence = [&] {
    if (!words.empty()) sink({.text = words, .label = tags, .line = first_line});
    words.clear();
    tags.clear();
  };

  TextFile file(path, domain);
  while (const auto line = file.next_line()) {
    const Fields cells = cells_of(*line);
    if (cells.empty()) end_sentence();
    if (words.size() + tags.size() > max_record_bytes)
      refuse_long_record(path.native(), first_line, "the sentence");
    if (cells.empty() || (words.empty() && is_comment(cells))) continue;
    if (cells.size() != layout.columns) {
      throw InputError("{}:{}: found {} in {}, expected {}", path.string(), file.line_number(),
                       count_of(cells.size(), "column"), quote(*line), layout.columns);
    }
    if (words.empty()) first_line = file.line_number();
    append_word(words, cells[layout.word]);
    if (layout.tag) append_word(tags, cells[*layout.tag]);
  }
  end_sentence();
}

}  // namespace domsweep::data
