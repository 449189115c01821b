#pragma once

#include <span>

#include "domsweep/data/readers.hpp"

namespace domsweep::data {

/// Where a file keeps one field of its rows.
struct Column {
  std::string_view RawRow::* field;
  std::size_t index;
};
using Columns = std::vector<Column>;

bool names_text(std::span<const std::string> cells, const config::Domain& domain);
bool names_label(std::span<const std::string> cells, const config::Domain& domain);

/// Names match whatever their case and outer spaces. Throws InputError, naming `source`, when a
/// column is missing or several would do.
Columns find_columns(std::span<const std::string> names, const config::Domain& domain,
                     std::string_view source);

/// The row is a view of `cells`, which has one for each of the columns.
inline RawRow make_row(const Columns& columns, std::span<const std::string> cells,
                       std::size_t line) {
  RawRow row{.line = line};
  for (std::size_t i = 0; i < columns.size(); ++i) row.*columns[i].field = cells[i];
  return row;
}

}  // namespace domsweep::data
