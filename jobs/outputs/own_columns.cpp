#include "jobs/outputs/own_columns.hpp"

#include <map>
#include <set>

#include "domsweep/data/folding.hpp"

namespace domsweep::jobs {
namespace {

/// A file may have a name twice, so a column is its name and how often the row has had that.
using OwnColumn = std::pair<std::string, std::size_t>;

void for_each_own_cell(const data::Row& row, const auto& visit) {
  std::map<std::string, std::size_t> uses;
  for (const auto& [name, value] : row.other_cells) visit(OwnColumn(name, uses[name]++), value);
}

}  // namespace

Table with_own_columns(const Table& table, std::span<const data::Row* const> rows) {
  std::vector<std::string> names = table.columns();
  std::set<std::string> taken{"annotation_id", "annotator", "answer", "answer_start", "answers",
                              "ground_truth",  "header",    "qas",    "row_id"};
  taken.insert(names.begin(), names.end());
  std::map<OwnColumn, std::size_t> places;
  for (const data::Row* row : rows) {
    for_each_own_cell(*row, [&](const OwnColumn& column, const std::string& /*value*/) {
      if (!places.try_emplace(column, names.size()).second) return;
      std::string name = column.first;
      while (!taken.insert(data::fold(name)).second) name.insert(0, "own_");
      names.push_back(name);
    });
  }

  Table whole_table(names);
  for (std::size_t place = 0; place < rows.size(); ++place) {
    Table::Row cells = table.rows().at(place);
    cells.resize(names.size());
    for_each_own_cell(*rows[place], [&](const OwnColumn& column, const std::string& value) {
      cells[places.at(column)] = value;
    });
    whole_table.add(std::move(cells));
  }
  return whole_table;
}

}  // namespace domsweep::jobs
