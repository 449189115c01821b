#include "word_rows.hpp"

#include "cell_values.hpp"
#include "columns.hpp"
#include "domsweep/core/error.hpp"
#include "domsweep/data/folding.hpp"
#include "tags.hpp"

namespace domsweep::data {

std::optional<std::size_t> find_sentences(Table& table, const Columns& columns,
                                          const config::Domain& domain) {
  if (!domain.of_tags() || table.names.size() < 2) return std::nullopt;
  if (domain.sentence.index() != 0) return sentence_column(table.names, domain, table.where);

  constexpr std::size_t rows_to_survey = 500;
  constexpr std::size_t fewest_to_tell = 10;
  std::size_t rows = 0;
  std::size_t words = 0;
  table.for_each({{columns.text}}, [&](std::span<const Cell> cells, std::size_t /*line*/) {
    const Cell& cell = cells[columns.text];
    words += !words_of(cell) && words_in(cell.text).size() == 1 ? 1 : 0;
    return ++rows < rows_to_survey;
  });
  // A few words hold a space, such as "New York".
  if (4 * words <= 3 * rows) return std::nullopt;
  const std::optional<std::size_t> column = sentence_column(table.names, domain, table.where);
  if (column && column != columns.text) return column;
  if (rows < fewest_to_tell || 10 * words <= 9 * rows || domain.labels == config::Labels::returned)
    return std::nullopt;
  throw InputError("{}: each row is one word; set {}.sentence to the column of sentence ids",
                   table.where, domain.key());
}

void WordRows::add(const RawRow& word, std::string_view sentence) {
  sentence = trim(sentence);
  if (!sentence.empty() && sentence != sentence_) {
    end_sentence();
    sentence_ = sentence;
  }
  if (words_.empty()) {
    line_ = word.line;
    other_cells_.assign(word.other_cells.begin(), word.other_cells.end());
  }
  if (words_.size() + tags_.size() > max_record_bytes)
    refuse_long_record(file_, line_, "the sentence");
  append_word(words_, word.text);
  if (trim(word.label).empty()) return;
  append_word(tags_, word.label);
}

void WordRows::end_sentence() {
  if (!words_.empty())
    sink_({.text = words_, .label = tags_, .line = line_, .other_cells = other_cells_});
  words_.clear();
  tags_.clear();
}

}  // namespace domsweep::data
