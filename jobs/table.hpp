#pragma once

#include <cmath>
#include <cstdint>
#include <string>
#include <variant>
#include <vector>

#include "domsweep/store/record.hpp"

namespace domsweep::jobs {

/// Rows that become both a CSV file and HDF5 columns.
class Table {
 public:
  using Cell = std::variant<std::string, std::int64_t, double>;  ///< NaN is an empty cell.
  using Row = std::vector<Cell>;

  explicit Table(std::vector<std::string> columns = {}) : columns_(std::move(columns)) {}

  void add(Row row);

  /// Text that a spreadsheet would run as a formula gets a leading apostrophe.
  std::string to_csv() const;

  /// As "<group>/<column>".
  void add_to(store::Record& record, const std::string& group) const;

 private:
  std::vector<std::string> columns_;
  std::vector<Row> rows_;
};

/// To the four decimals that tables hold.
inline double rounded(double number) { return std::round(number * 1e4) / 1e4; }

inline Table::Cell whole(std::size_t number) { return static_cast<std::int64_t>(number); }

}  // namespace domsweep::jobs
