#include "label_sets.hpp"

#include <ranges>

#include "domsweep/core/json.hpp"
#include "domsweep/data/folding.hpp"
#include "domsweep/data/labels.hpp"

namespace domsweep::data {
namespace {

std::optional<bool> as_indicator(const Cell& cell) {
  const std::string value = canonical_label(cell.text);
  if (value == "1" || value == "true") return true;
  if (value == "0" || value == "false") return false;
  return std::nullopt;
}

}  // namespace

std::string as_label_list(std::span<const std::string> labels) {
  return dump_json(Json(std::vector(labels.begin(), labels.end())));
}

std::vector<std::string> labels_of_list(std::string_view list) {
  return list.empty() ? std::vector<std::string>()
                      : Json::parse(list).get<std::vector<std::string>>();
}

std::vector<std::string> split_labels(std::string_view joined) {
  for (const char sign : std::string_view("|;,#")) {
    std::vector<std::string> labels;
    for (const auto part : std::views::split(joined, sign)) {
      if (const auto label = trim({part.begin(), part.end()}); !label.empty())
        labels.emplace_back(label);
    }
    // "a;" is one label, and so is "C#".
    if (labels.size() > (sign == '#' ? 1 : 0) && joined.find(sign) != std::string_view::npos)
      return labels;
  }
  return {std::string(joined)};
}

std::vector<std::size_t> find_indicators(Table& table) {
  constexpr std::size_t rows_to_survey = 10'000;
  struct Counts {
    std::size_t filled = 0;
    std::size_t fitting = 0;
  };
  std::map<std::size_t, Counts> by_column;
  std::size_t rows = 0;
  table.for_each({.others = OtherColumns::keep},
                 [&](std::span<const Cell> cells, std::size_t /*line*/) {
                   for (std::size_t column = 0; column < cells.size(); ++column) {
                     if (trim(cells[column].text).empty()) continue;
                     ++by_column[column].filled;
                     by_column[column].fitting += as_indicator(cells[column]) ? 1 : 0;
                   }
                   return ++rows < rows_to_survey;
                 });
  // A column with a few bad values counts too, so that they are refused and its label is not lost.
  std::vector<std::size_t> columns;
  for (const auto& [column, counts] : by_column) {
    if (10 * counts.fitting >= 9 * counts.filled && !trim(table.names[column]).empty())
      columns.push_back(column);
  }
  return columns.size() > 1 ? columns : std::vector<std::size_t>();
}

std::string indicated_labels(const Table& table, std::span<const std::size_t> indicators,
                             std::span<const Cell> cells, std::size_t line) {
  std::vector<std::string> labels;
  bool is_labelled = false;
  for (const std::size_t column : indicators) {
    if (trim(cells[column].text).empty()) continue;
    const std::optional<bool> applies = as_indicator(cells[column]);
    if (!applies)
      throw InputError("{}:{}: {} holds {}, expected 0 or 1", table.file, line,
                       quote(table.names[column]), quote(cells[column].text));
    if (*applies) labels.push_back(table.names[column]);
    is_labelled = true;
  }
  return is_labelled ? as_label_list(labels) : "";
}

}  // namespace domsweep::data
