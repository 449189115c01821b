#pragma once

#include <cmath>
#include <cstdint>
#include <limits>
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

  /// What `add_to` put there, or else an empty table.
  static Table from(const store::Record& record, const std::string& group);

  void add(Row row);

  /// To four decimals.
  void add_rounded(Row row);

  /// Adds the other's rows, each after the one row of `keys`. The first call sets the columns.
  void append(const Table& keys, const Table& other);

  const std::vector<std::string>& columns() const { return columns_; }
  const std::vector<Row>& rows() const { return rows_; }
  const Cell& cell(const Row& row, std::string_view column) const;

  static std::string as_text(const Cell& cell);

  /// Text that a spreadsheet would run as a formula gets a leading apostrophe.
  std::string to_csv(bool with_header = true) const;
  std::string to_json_lines() const;

  /// As "<group>/<column>", with their order in "<group>/columns".
  void add_to(store::Record& record, const std::string& group) const;

 private:
  std::vector<std::string> columns_;
  std::vector<Row> rows_;
};

inline constexpr double blank = std::numeric_limits<double>::quiet_NaN();

/// To the four decimals that tables hold. The sum turns -0 into 0.
inline double rounded(double number) { return (std::round(number * 1e4) / 1e4) + 0.0; }

inline Table::Cell whole(std::size_t number) { return static_cast<std::int64_t>(number); }

}  // namespace domsweep::jobs
