#pragma once

#include "domsweep/config/study.hpp"
#include "domsweep/core/files.hpp"

namespace domsweep::data {

/// How a CSV or TSV file was written.
struct Dialect {
  char delimiter = ',';
  bool quoted = true;
  bool has_header = false;  ///< A header with column names that we recognize.
  bool has_title = false;
  std::size_t first_line = 1;  ///< Of the table.
};

Dialect find_dialect(const fs::path& path, const config::Domain& domain);

}  // namespace domsweep::data
