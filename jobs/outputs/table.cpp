#include "jobs/outputs/table.hpp"

#include <algorithm>
#include <cmath>
#include <regex>
#include <utility>

#include "domsweep/core/json.hpp"
#include "domsweep/core/spreadsheet.hpp"

namespace domsweep::jobs {
namespace {

std::string csv_cell(std::string text) {
  text = guarded(text);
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

Table Table::from(const store::Record& record, const std::string& group) {
  const std::string order = group + "/columns";
  if (!record.contains(order)) return Table();
  Table table(store::field<std::vector<std::string>>(record, order.c_str()));
  for (const std::string& column : table.columns_) {
    std::visit(
        [&]<class Held>(const Held& values) {
          if constexpr (requires {
                          values.capacity();
                          Cell(values[0]);
                        } && !std::is_same_v<Held, std::string>) {
            table.rows_.resize(values.size());
            for (std::size_t row = 0; row < values.size(); ++row)
              table.rows_[row].emplace_back(values[row]);
          }
        },
        record.at(group + "/" + store::escape_name(column)));
  }
  return table;
}

const Table::Cell& Table::cell(const Row& row, std::string_view column) const {
  return row.at(std::ranges::find(columns_, column) - columns_.begin());
}

void Table::add_rounded(Row row) {
  for (Cell& each : row) {
    if (double* number = std::get_if<double>(&each)) *number = rounded(*number);
  }
  add(std::move(row));
}

void Table::add(Row row) {
  if (row.size() != columns_.size())
    throw Error("a row of {} cells for {} columns", row.size(), columns_.size());
  rows_.push_back(std::move(row));
}

void Table::append(const Table& keys, const Table& other) {
  if (rows_.empty()) {
    columns_ = keys.columns_;
    columns_.insert(columns_.end(), other.columns_.begin(), other.columns_.end());
  }
  for (const Row& own : other.rows_) {
    Row row = keys.rows_.empty() ? Row() : keys.rows_.front();
    row.insert(row.end(), own.begin(), own.end());
    add(std::move(row));
  }
}

std::string Table::as_text(const Cell& cell) {
  if (const auto* text = std::get_if<std::string>(&cell)) return *text;
  return std::visit([](const auto& number) { return csv_cell(number); }, cell);
}

std::string Table::to_csv(bool with_header) const {
  std::string csv = with_header ? csv_line({columns_.begin(), columns_.end()}) : "";
  for (const Row& row : rows_) csv += csv_line(row);
  return csv;
}

std::string Table::to_json_lines() const {
  std::string lines;
  for (const Row& row : rows_) {
    nlohmann::ordered_json record;
    for (std::size_t column = 0; column < row.size(); ++column)
      std::visit([&](const auto& value) { record[columns_[column]] = value; }, row[column]);
    lines += dump_json(record) + '\n';
  }
  return lines;
}

void Table::add_to(store::Record& record, const std::string& group) const {
  record[group + "/columns"] = columns_;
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
