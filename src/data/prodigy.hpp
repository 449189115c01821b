#pragma once

#include "table.hpp"

namespace domsweep::data {

/// Prodigy suggests a label, and saves it with the annotator's "answer": accept, reject or ignore.
struct Verdicts {
  std::size_t column = 0;
  bool are_classes = false;  ///< Every row asked about the same label.

  void apply(std::string_view answer, RawRow& row) const;
};

/// Empty unless the table has such a column, and its labels are read.
std::optional<Verdicts> find_verdicts(Table& table, const Columns& columns,
                                      const config::Domain& domain);

}  // namespace domsweep::data
