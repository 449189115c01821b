#include "jobs/outputs/own_columns.hpp"

#include "domsweep/data/folding.hpp"

namespace domsweep::jobs {

void OwnColumns::learn(std::span<const data::OtherCell> cells) {
  std::map<std::string, std::size_t> uses;
  for (const auto& [column, value] : cells) {
    if (!places_.try_emplace({column, uses[column]++}, names_.size()).second) continue;
    std::string name = column;
    while (!taken_.insert(data::fold(name)).second) name.insert(0, "own_");
    names_.push_back(name);
  }
}

Table::Row OwnColumns::arrange(std::span<const data::OtherCell> cells) const {
  Table::Row row(names_.size());
  std::map<std::string, std::size_t> uses;
  for (const auto& [column, value] : cells) row[places_.at({column, uses[column]++})] = value;
  return row;
}

Table with_own_columns(const Table& table, std::span<const data::Row* const> rows) {
  std::vector<std::string> names = table.columns();
  std::set<std::string> taken{"annotation_id", "annotator", "answer", "answer_start", "answers",
                              "ground_truth",  "header",    "qas",    "row_id",       "text_pair"};
  taken.insert(names.begin(), names.end());
  OwnColumns own(std::move(taken));
  for (const data::Row* row : rows) own.learn(row->other_cells);
  names.insert(names.end(), own.names().begin(), own.names().end());

  Table whole_table(names);
  for (std::size_t place = 0; place < rows.size(); ++place) {
    Table::Row cells = table.rows().at(place);
    std::ranges::move(own.arrange(rows[place]->other_cells), std::back_inserter(cells));
    whole_table.add(std::move(cells));
  }
  return whole_table;
}

}  // namespace domsweep::jobs
