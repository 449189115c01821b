#include "table.hpp"

#include "cell_values.hpp"
#include "columns.hpp"
#include "domsweep/core/error.hpp"
#include "domsweep/core/wording.hpp"
#include "domsweep/data/corpus.hpp"
#include "domsweep/data/folding.hpp"
#include "label_sets.hpp"
#include "prodigy.hpp"
#include "word_rows.hpp"

namespace domsweep::data {
namespace {

std::string with_plain_spaces(std::string_view text) {
  constexpr std::string_view no_break_space = "\u00a0";
  std::string plain(text);
  for (std::size_t at = 0; (at = plain.find(no_break_space, at)) != std::string::npos;)
    plain.replace(at, no_break_space.size(), " ");
  return plain;
}

class TableReader {
 public:
  TableReader(Table& table, const config::Domain& domain, OtherColumns others)
      : table_(table),
        domain_(domain),
        columns_(table.columns ? *table.columns : find_columns(table, domain)),
        verdicts_(find_verdicts(table, columns_, domain)),
        wanted_{.others = others} {
    if (verdicts_) columns_.verdict = verdicts_->column;
    columns_.sentence = find_sentences(table, columns_, domain);
    for (const auto& [role, column] : roles_in(columns_, domain)) wanted_.columns.push_back(column);
  }

  void read(const RowSink& sink) {
    // A title is reported as a row with no text, so that no line goes uncounted.
    if (table_.has_title) sink({.line = 1});
    WordRows words(table_.file, sink);
    table_.for_each(wanted_, [&](std::span<const Cell> cells, std::size_t line) {
      const RawRow row = make_row(cells, line);
      columns_.sentence ? words.add(row, cells[*columns_.sentence].text)
                        : table_.hand_on(row, sink);
      return true;
    });
    words.end_sentence();
  }

  Layout layout() const {
    Layout layout{.format = table_.format};
    if (columns_.sentence) layout.format += ", a word a row";
    if (verdicts_ && verdicts_->are_classes)
      layout.format += ", with accept and reject as the classes";
    for (const auto& [role, column] : roles_in(columns_, domain_)) {
      const config::Column& common = role == "label" ? domain_.common.label : domain_.common.text;
      layout.read.push_back({role, shown(column), is_column(common, table_.names, column)});
    }
    if (table_.adds_labels()) layout.read.push_back({"label", "the annotations"});
    for (std::size_t column = 0; column < table_.names.size(); ++column) {
      if (!wanted_.needs(column)) layout.unread.push_back(shown(column));
    }
    return layout;
  }

 private:
  bool has_name(std::size_t column) const { return !trim(table_.names[column]).empty(); }
  std::string name_of(std::size_t column) const {
    return has_name(column) ? std::string(trim(table_.names[column]))
                            : fmt::format("column {}", column + 1);
  }
  std::string shown(std::size_t column) const {
    return has_name(column) ? quote(name_of(column)) : name_of(column);
  }

  /// Valid until the next is made.
  RawRow make_row(std::span<const Cell> cells, std::size_t line) {
    const auto refuse = [&](std::size_t column, std::string_view expected) {
      throw InputError("{}:{}: {} holds {}, expected {}", table_.file, line, shown(column),
                       quote(cells[column].text), expected);
    };
    const auto plain = [&](std::optional<std::size_t> column) -> std::string_view {
      if (!column) return {};
      if (cells[*column].is_nested) refuse(*column, "text or a number");
      return cells[*column].text;
    };
    RawRow row{.line = line,
               .id = plain(columns_.id),
               .passage = plain(columns_.passage),
               .answer_start = plain(columns_.answer_start)};
    const auto words = domain_.of_tags() ? words_of(cells[columns_.text]) : std::nullopt;
    row.text = words ? std::string_view(text_ = *words) : plain(columns_.text);

    if (columns_.second_text) row.second_text = plain(columns_.second_text);

    if (!columns_.indicators.empty()) {
      row.label = label_ = indicated_labels(table_, columns_.indicators, cells, line);
    } else if (columns_.label && (domain_.of_questions() || domain_.task.of_label_sets())) {
      row.label = cells[*columns_.label].text;
    } else if (columns_.label && domain_.of_tags()) {
      const std::optional<std::string> tags = tags_of(cells[*columns_.label]);
      if (!tags) refuse(*columns_.label, "tags, or spans with a start, an end and a label");
      row.label = label_ = *tags;
    } else if (columns_.label) {
      const Cell& cell = cells[*columns_.label];
      const std::optional<std::vector<std::string>> labels = labels_in(cell);
      if (!labels) refuse(*columns_.label, "a label; for spans, set task = \"tagging\"");
      row.has_several_labels = labels->size() > 1;
      row.label = label_ = labels->size() == 1 ? labels->front() : labels->empty() ? "" : cell.text;
      row.label_code = cell.code;
    }
    if (verdicts_) verdicts_->apply(cells[verdicts_->column].text, row);
    const bool is_done = verdicts_ || !trim(plain(columns_.annotation)).empty();
    if (domain_.of_tags() && is_done && !columns_.sentence && trim(row.label).empty())
      row.label = no_spans;
    if (domain_.task.of_label_sets() && columns_.annotation && is_done && trim(row.label).empty())
      row.label = no_labels;
    // No-break spaces become plain ones, or a span would take in the next word. In a selection file
    // they are ours, and stay.
    const bool has_spans =
        domain_.of_tags() && (table_.adds_labels() || row.label.starts_with("[{"));
    const bool is_to_be_marked = domain_.of_tags() && domain_.labels == config::Labels::ignored;
    if ((has_spans || is_to_be_marked) && !words && !Row::is_code(trim(row.id)))
      row.text = text_ = with_plain_spaces(row.text);
    if (!trim(plain(columns_.annotator)).empty()) {
      const std::string mark = fold(plain(columns_.ground_truth));
      row.vote = mark == "true" || mark == "1" ? Vote::ground_truth : Vote::annotator;
    }
    if (wanted_.others != OtherColumns::skip) row.other_cells = other_cells(cells);
    return row;
  }

  std::span<const OtherCell> other_cells(std::span<const Cell> cells) {
    other_cells_.clear();
    for (std::size_t column = 0; column < cells.size(); ++column) {
      // A sentence's number is its id.
      const bool is_other = !wanted_.needs(column) || column == columns_.sentence ||
                            (wanted_.others == OtherColumns::keep_with_texts && !columns_.sentence);
      if (is_other && (has_name(column) || !cells[column].text.empty()))
        other_cells_.push_back({name_of(column), cells[column].text});
    }
    return other_cells_;
  }

  Table& table_;
  const config::Domain& domain_;
  Columns columns_;
  std::optional<Verdicts> verdicts_;
  WantedCells wanted_;
  std::string text_;
  std::string label_;
  std::vector<OtherCell> other_cells_;
};

}  // namespace

Layout read_table(Table& table, const config::Domain& domain, const RowSink& sink,
                  OtherColumns others) {
  if (table.names.empty()) return {};
  TableReader reader(table, domain, others);
  reader.read(sink);
  return reader.layout();
}

}  // namespace domsweep::data
