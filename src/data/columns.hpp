#pragma once

#include <span>

#include "table.hpp"

/// Names match whatever their case and outer spaces.
namespace domsweep::data {

std::optional<std::size_t> column_named(std::span<const std::string> names,
                                        const std::vector<std::string>& wanted);
std::optional<std::size_t> column_naming_text(std::span<const std::string> cells,
                                              const config::Domain& domain);
bool names_label(std::span<const std::string> cells, const config::Domain& domain);

/// Whether the cell is "text", or what the config calls that column.
bool surely_names_text(const std::string& cell, const config::Domain& domain);

bool is_column(const config::Column& given, std::span<const std::string> names, std::size_t column);

/// Whether the config has a number for the text and for any label, as a file with no header needs.
bool has_column_numbers(const config::Domain& domain, std::size_t columns);

/// The column of sentence ids, by the config or a usual name.
std::optional<std::size_t> sentence_column(std::span<const std::string> names,
                                           const config::Domain& domain, std::string_view where);

/// Throws InputError when a column is missing or several would do.
Columns find_columns(Table& table, const config::Domain& domain);

struct ColumnRole {
  std::string role;
  std::size_t column;
};
std::vector<ColumnRole> roles_in(const Columns& columns, const config::Domain& domain);

}  // namespace domsweep::data
