#pragma once

#include "table.hpp"

/// Rows with any number of labels. They are handed on as a JSON list.
namespace domsweep::data {

inline constexpr std::string_view no_labels = "[]";

std::string as_label_list(std::span<const std::string> labels);
std::vector<std::string> labels_of_list(std::string_view list);

/// Splits "a|b", "a; b", "a, b" or "a#b", trying the separators in that order.
std::vector<std::string> split_labels(std::string_view joined);

/// The named columns whose first rows hold 0 and 1, or true and false. Empty unless there are
/// two or more.
std::vector<std::size_t> find_indicators(Table& table);

/// Empty if all those cells are blank. Throws InputError if one is neither 0 nor 1.
std::string indicated_labels(const Table& table, std::span<const std::size_t> indicators,
                             std::span<const Cell> cells, std::size_t line);

}  // namespace domsweep::data
