// CoNLL: a word a line with its tag first or last, and a blank line after each sentence. In CoNLL-U
// and its like, the word's number comes before it.

#include <algorithm>
#include <ranges>
#include <set>

#include "columns.hpp"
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
  Fields cells;
  if (line.find('\t') != std::string_view::npos) {
    for (const auto cell : std::views::split(line, '\t')) {
      if (!cell.empty()) cells.push_back(trim({cell.begin(), cell.end()}));
    }
    return cells;
  }
  cells = words_in(line);
  // Label Studio writes "word -X- _ tag", whatever spaces the tag has.
  if (cells.size() > 4 && cells[1] == "-X-" && cells[2] == "_") {
    cells[3] = {cells[3].begin(), line.end()};
    cells.resize(4);
  }
  return cells;
}

/// "#" is a word like any other if it has a tag.
bool is_comment(const Fields& cells) {
  return (cells.front() == "#" || cells.front().starts_with("# ")) && !looks_like_tag(cells.back());
}

/// CoNLL-U's "2-3" spans words that have lines of their own, and its "2.1" is not in the text.
bool numbers_no_word(std::string_view number) {
  return number.find_first_not_of("0123456789-.") == std::string_view::npos &&
         number.find_first_of("-.", 1) < number.size() - 1;
}

struct Survey {
  std::size_t lines = 0;
  std::size_t sentences = 0;
  std::size_t columns = 0;  ///< Of most lines.
  bool is_numbered = false;
  std::map<std::size_t, std::size_t> tags;  ///< By column.
  std::map<std::size_t, std::set<std::string>> types;

  bool has_tags(std::size_t column) const {
    return tags.contains(column) && 2 * tags.at(column) > lines;
  }

  /// With nested entities, the first tag column has the outer ones. NP chunk columns are skipped.
  std::optional<std::size_t> tag_column() const {
    if (columns < 2) return std::nullopt;
    const std::size_t last = columns - 1;
    if (has_tags(0) && (!has_tags(last) || tags.at(0) > tags.at(last))) return 0;
    if (!has_tags(last)) return std::nullopt;
    for (std::size_t outer = 2; is_numbered && outer < last; ++outer) {
      if (has_tags(outer) && !types.at(outer).contains("NP")) return outer;
    }
    return last;
  }
};

Survey survey(const fs::path& path, const config::Domain& domain) {
  constexpr std::size_t lines_to_survey = 500;
  Survey found;
  std::map<std::size_t, std::size_t> by_width{{0, 0}};
  std::size_t in_sequence = 0;
  std::size_t position = 0;
  TextFile file(path, domain);
  for (std::optional<std::string_view> line;
       found.lines < lines_to_survey && (line = file.next_line());) {
    const Fields cells = cells_of(*line);
    if (cells.empty()) position = 0;
    if (cells.empty() || is_comment(cells) || numbers_no_word(cells.front())) continue;
    ++found.lines;
    ++by_width[cells.size()];
    // Some count from 0.
    in_sequence +=
        cells.front() == std::to_string(position) || cells.front() == std::to_string(position + 1)
            ? 1
            : 0;
    found.sentences += position++ == 0 ? 1 : 0;
    for (std::size_t column = 0; column < cells.size(); ++column) {
      if (!looks_like_tag(cells[column])) continue;
      ++found.tags[column];
      found.types[column].emplace(
          cells[column].substr(std::min<std::size_t>(2, cells[column].size())));
    }
  }
  found.columns =
      std::ranges::max_element(by_width, {}, [](const auto& entry) { return entry.second; })->first;
  found.is_numbered = 2 * in_sequence > found.lines && found.columns > (found.has_tags(1) ? 2 : 1);
  return found;
}

struct ConllColumns {
  std::size_t count;
  std::size_t word;
  std::optional<std::size_t> tag;
  bool is_numbered;
  std::optional<std::size_t> bio_tag;  ///< Empty for other tags, such as parts of speech.

  /// A sentence may start with the word "#". Only a BIO tag tells that from a comment as wide.
  bool opens_with_comment(const Fields& cells) const {
    if (cells.front() != "#" || cells.size() != count) return is_comment(cells);
    return bio_tag && !looks_like_tag(cells[*bio_tag]);
  }
};

ConllColumns find_conll_columns(const fs::path& path, const config::Domain& domain) {
  const Survey found = survey(path, domain);
  const auto chosen = [&](const config::Column& column, const config::Column& common,
                          const char* key) -> std::optional<std::size_t> {
    const auto* number = std::get_if<std::size_t>(column.index() == 0 ? &common : &column);
    if (number != nullptr && *number <= found.columns) return *number - 1;
    if (column.index() == 0) return std::nullopt;
    throw InputError("{}: {}.{} must be the number of one of its {}", path.string(), domain.key(),
                     key, count_of(found.columns, "column"));
  };
  std::optional<std::size_t> tag = chosen(domain.label, domain.common.label, "label");
  if (!tag) tag = found.tag_column();
  if (!tag && found.columns > 0 && domain.labels != config::Labels::ignored) {
    throw InputError(
        "{}: neither the first nor the last column has tags like O and B-PER; set {}.label (or "
        "--label) to their column's number",
        path.string(), domain.key());
  }
  const std::size_t first = found.is_numbered ? 1 : 0;
  return {found.columns,
          chosen(domain.text, domain.common.text, "text")
              .value_or(tag == first ? found.columns - 1 : first),
          domain.labels == config::Labels::ignored ? std::nullopt : tag, found.is_numbered,
          tag && found.has_tags(*tag) ? tag : std::nullopt};
}

Layout describe(const ConllColumns& columns, const config::Domain& domain) {
  Layout layout{.format = columns.is_numbered ? "CoNLL with numbered words" : "CoNLL"};
  for (std::size_t column = 0; column < columns.count; ++column) {
    const std::string name = fmt::format("column {}", column + 1);
    const config::Column number = column + 1;
    if (column == columns.word) {
      layout.read.push_back({"text", name, domain.common.text == number});
    } else if (column == columns.tag) {
      layout.read.push_back({"label", name, domain.common.label == number});
    } else {
      layout.unread.push_back(name);
    }
  }
  return layout;
}

}  // namespace

bool looks_like_conll(const fs::path& path, const config::Domain& domain) {
  TextFile file(path, domain);
  const Fields first = cells_of(file.next_line().value_or(""));
  const std::vector<std::string> names(first.begin(), first.end());
  // A table with a word a row has a header, and a column for the sentences.
  if (domain.sentence.index() != 0 ||
      (column_naming_text(names, domain) && names_label(names, domain)))
    return false;
  const Survey found = survey(path, domain);
  return found.tag_column() || (found.is_numbered && found.sentences > 1 && found.columns > 2);
}

Layout read_conll(const fs::path& path, const config::Domain& domain, const RowSink& sink,
                  OtherColumns /*others*/) {
  const ConllColumns columns = find_conll_columns(path, domain);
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
    if (cells.empty() || (words.empty() && columns.opens_with_comment(cells))) continue;
    if (columns.is_numbered && (cells.front().starts_with('#') || numbers_no_word(cells.front())))
      continue;
    if (cells.size() != columns.count) {
      throw InputError("{}:{}: found {} in {}, expected {}", path.string(), file.line_number(),
                       count_of(cells.size(), "column"), quote(*line), columns.count);
    }
    if (words.empty()) first_line = file.line_number();
    append_word(words, cells[columns.word]);
    if (columns.tag) append_word(tags, cells[*columns.tag]);
  }
  end_sentence();
  return describe(columns, domain);
}

}  // namespace domsweep::data
