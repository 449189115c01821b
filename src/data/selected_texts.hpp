#pragma once

#include <map>
#include <set>

#include "domain_reader.hpp"

namespace domsweep::data {

/// Checks returned texts against those that were selected. An id is a hash of its text, so a row
/// shows by itself whether it has changed, and any text with that hash is the original.
///
/// A first reading of the files only notes the changed rows. If there are any, `find_originals`
/// looks for their texts, and a second reading settles each.
class SelectedTexts {
 public:
  explicit SelectedTexts(const config::Study& study) : study_(study) {}

  bool has_changed_rows() const { return !changed_ids_.empty(); }

  /// Looks in the output folder's earlier selections, then in the sources.
  void find_originals();

  /// Restores a garbled text, and leaves one that a person edited. Empties one that is not to be
  /// used. Throws InputError if the row has another selected row's text.
  void settle(const fs::path& file, const ReturnedCells& cells, Tally& tally);

  /// The row as it was selected, if a person has edited it since.
  const Row* original_of_edit(const std::string& file, std::size_t line) const;

 private:
  void refuse_anothers_text(const fs::path& file, const ReturnedCells& cells,
                            const Row& original) const;

  const config::Study& study_;
  std::set<std::string> ids_;  ///< All that came back.
  std::set<std::string> changed_ids_;
  std::map<std::string, Row> cells_;  ///< What came back, by the id that it would have.

  bool has_originals_ = false;
  std::map<std::string, Row> originals_;             ///< By id.
  std::map<std::string, std::string> ids_of_texts_;  ///< Folded texts, and passages too.
  std::map<std::pair<std::string, std::size_t>, const Row*> edits_;  ///< By file and line.
};

}  // namespace domsweep::data
