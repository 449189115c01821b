#include "selected_texts.hpp"

#include <algorithm>

#include "domsweep/core/error.hpp"
#include "domsweep/core/wording.hpp"
#include "domsweep/data/folding.hpp"
#include "garbling.hpp"

namespace domsweep::data {

void SelectedTexts::find_originals() {
  for (auto& [id, row] : cells_) {
    if (ids_.contains(id)) originals_.emplace(id, std::move(row));
  }
  if (!study_.select.offered.empty()) {
    for_each_row({.paths = study_.select.offered,
                  .text = "text",
                  .task = study_.task,
                  .labels = config::Labels::ignored},
                 study_, [&](const Row& row) { originals_.try_emplace(row.code(), row); });
  }
  for (const config::Domain& source : study_.domains) {
    if (source.labels != config::Labels::ignored ||
        std::ranges::all_of(changed_ids_, [&](const auto& id) { return originals_.contains(id); }))
      continue;
    for_each_row(source, study_, [&](const Row& row) {
      if (changed_ids_.contains(row.code())) originals_.try_emplace(row.code(), row);
    });
  }
  for (const auto& [id, row] : originals_) {
    ids_of_texts_.emplace(fold(row.text), id);
    if (!row.other_text().empty()) ids_of_texts_.emplace(fold(row.other_text()), id);
  }
  has_originals_ = true;
}

void SelectedTexts::settle(const fs::path& file, const ReturnedCells& cells, Tally& tally) {
  const std::string id = fold(cells.id);
  if (!Row::is_code(id)) return;
  const Row found = row_of_text(study_, cells.text, cells.other_text);
  if (!has_originals_) {
    ids_.insert(id);
    cells_.try_emplace(found.code(), found);
  }
  if (found.code() == id || !cells.has_label) return;
  if (!has_originals_) {
    changed_ids_.insert(id);
    cells.text = {};
    return;
  }

  const auto known = originals_.find(id);
  if (known == originals_.end()) {
    if (is_lost_text(cells.text)) cells.text = {};
    tally.texts_unchecked += cells.text.empty() ? 0 : 1;
    return;
  }
  const Row& original = known->second;
  refuse_anothers_text(file, cells, original);
  const bool restores_text = is_garbled(cells.text, original.text);
  const bool restores_other = is_garbled(cells.other_text, original.other_text());
  if (restores_text) cells.text = original.text;
  if (restores_other) cells.other_text = original.other_text();
  if (restores_text && restores_other) {
    ++tally.texts_restored;
  } else {
    ++tally.texts_edited;
    edits_[{file, cells.line}] = &original;
  }
}

void SelectedTexts::refuse_anothers_text(const fs::path& file, const ReturnedCells& cells,
                                         const Row& original) const {
  for (const auto& [cell, own] : {std::pair(cells.text, std::string_view(original.text)),
                                  std::pair(cells.other_text, original.other_text())}) {
    const auto other = ids_of_texts_.find(fold(cell));
    if (other == ids_of_texts_.end() || other->first == fold(own)) continue;
    throw InputError(
        "{}:{}: the id {} is that of {}, but the row holds {}, which was selected as {}. If only "
        "some columns were sorted, undo that; or, if each label is beside its text, delete the id "
        "column",
        file.string(), cells.line, original.code(), quote(own), quote(cell), other->second);
  }
}

const Row* SelectedTexts::original_of_edit(const std::string& file, std::size_t line) const {
  const auto found = edits_.find({file, line});
  return found == edits_.end() ? nullptr : found->second;
}

}  // namespace domsweep::data
