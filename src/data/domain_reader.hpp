#pragma once

#include <functional>
#include <span>

#include "domsweep/core/files.hpp"
#include "domsweep/data/corpus.hpp"

namespace domsweep::data {

/// A row's text as it is stored: trimmed or, for tagging, with single spaces between words.
std::string as_kept(std::string_view text, bool of_tags);

/// The usable rows of the domain's files, and a tally of the others. A selection's target keeps all
/// its rows, in file order. Other domains may drop rows that neither the splits nor the pool can
/// take, and count them as unused.
Domain read_domain(const config::Domain& settings, const config::Study& study);

/// A target's rows that have no label, as a source.
Domain read_unlabelled(const config::Domain& settings, const config::Study& study);

/// Visits the usable rows, and holds none.
void for_each_row(const config::Domain& settings, const config::Study& study,
                  const std::function<void(const Row&)>& visit);

using RowKeeper = std::function<void(Row, std::span<const OtherCell>)>;

/// The same for the rows that a selection may take: a source's, or the target's with no label.
void for_each_offered_row(const config::Domain& settings, const config::Study& study,
                          const RowKeeper& visit);

/// The row that a text would be, with no label.
Row row_of_text(const config::Study& study, std::string_view text, std::string_view other_text);

struct ReturnedCells {
  std::size_t line;
  std::string_view id;
  bool has_label;
  std::string_view& text;
  std::string_view& other_text;  ///< The passage, or a pair's second text.
};

struct Returning {
  std::span<const std::string> known_labels;
  /// It may change a row's texts before they are read.
  std::function<void(const fs::path&, const ReturnedCells&, Tally&)> settle_texts;
};

/// Adds the one file of `settings` to `returned`. It may have no labels yet, or no rows.
void read_returned_file(const config::Domain& settings, const config::Study& study,
                        const Returning& returning, Domain& returned);

[[noreturn]] void refuse_unusable(const config::Domain& settings, const Tally& tally);

}  // namespace domsweep::data
