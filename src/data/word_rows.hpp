#pragma once

#include "table.hpp"

/// Tagged text as a table with a word a row.
namespace domsweep::data {

/// The column of sentence ids. Empty if the rows are sentences. Throws InputError if they are words
/// and there is no such column.
std::optional<std::size_t> find_sentences(Table& table, const Columns& columns,
                                          const config::Domain& domain);

/// Joins words into sentences.
class WordRows {
 public:
  WordRows(std::string_view file, const RowSink& sink) : file_(file), sink_(sink) {}

  /// An empty `sentence` means the one above.
  void add(const RawRow& word, std::string_view sentence);
  void end_sentence();

 private:
  std::string_view file_;
  const RowSink& sink_;
  std::string sentence_;
  std::string words_;
  std::string tags_;
  std::size_t line_ = 0;
  std::vector<OtherCell> other_cells_;  ///< Of the first word.
};

}  // namespace domsweep::data
