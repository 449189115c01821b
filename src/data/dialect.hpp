#pragma once

#include <string_view>

#include "domsweep/config/study.hpp"
#include "domsweep/core/files.hpp"

namespace domsweep::data {

inline constexpr std::size_t max_columns = 16'384;  // As in a spreadsheet.

/// The delimiter of a file with one column.
inline constexpr char no_delimiter = '\x1f';

/// How a CSV or TSV file was written.
struct Dialect {
  char delimiter = ',';
  bool quoted = true;
  bool has_header = false;
  std::size_t start = 0;  ///< Where the table begins, past any title and blank lines.
};

/// The header is the first of the opening lines to name a text and, if one is needed, a label
/// column. `text` must end in a line break. Throws InputError for a CSV file whose quotes do not
/// close.
Dialect find_dialect(std::string_view text, const config::Domain& domain, const fs::path& path);

/// The line, from 1, that holds `offset`.
std::size_t line_at(std::string_view text, std::size_t offset);

}  // namespace domsweep::data
