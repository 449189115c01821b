#include "jobs/table.hpp"

#include <algorithm>
#include <cmath>
#include <regex>
#include <utility>

namespace domsweep::jobs {
namespace {

std::string csv_cell(std::string text) {
  const std::size_t first = text.find_first_not_of(' ');
  if (first != std::string::npos && text.find_first_of("=+-@\t\r") == first)
    text.insert(0, 1, '\'');
  if (text.find_first_of(",;\"\n\r") == std::string::npos) return text;
  return '"' + std::regex_replace(text, std::regex("\""), "\"\"") + '"';
}

std::string csv_cell(std::int64_t number) { return fmt::to_string(number); }
std::string csv_cell(double number) { return std::isnan(number) ? "" : fmt::to_string(number); }

std::string csv_line(const Table::Row& row) {
  std::string line;
  for (const Table::Cell& cell : row) {
    line += std::visit([](const auto& value) { return csv_cell(value); }, cell) + ',';
  }
  line.back() = '\n';
  return line;
}

template <class T>
std::vector<T> column_as(const std::vector<Table::Row>& rows, std::size_t column) {
  std::vector<T> values;
  for (const Table::Row& row : rows) {
    std::visit(
        [&]<class Held>(const Held& value) {
          if constexpr (std::is_convertible_v<Held, T>) values.push_back(static_cast<T>(value));
        },
        row[column]);
  }
  return values;
}

}  // namespace

void Table::add(Row row) {
  if (row.size() != columns_.size())
    throw Error("a row of {} cells for {} columns", row.size(), columns_.size());
  rows_.push_back(std::move(row));
}

std::string Table::to_csv() const {
  std::string csv = csv_line({columns_.begin(), columns_.end()});
  for (const Row& row : rows_) csv += csv_line(row);
  return csv;
}

void Table::add_to(store::Record& record, const std::string& group) const {
  for (std::size_t column = 0; column < columns_.size(); ++column) {
    const auto holds = [&]<class T>(const T& /*kind*/) {
      return std::ranges::any_of(
          rows_, [&](const Row& row) { return std::holds_alternative<T>(row[column]); });
    };
    store::Value& value = record[group + "/" + store::escape_name(columns_[column])];
    if (holds(std::string())) {
      value = column_as<std::string>(rows_, column);
    } else if (holds(0.0)) {
      value = column_as<double>(rows_, column);
    } else {
      value = column_as<std::int64_t>(rows_, column);
    }
  }
}

}  // namespace domsweep::jobs
