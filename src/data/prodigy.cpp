#include "prodigy.hpp"

#include <set>

#include "columns.hpp"

namespace domsweep::data {

void Verdicts::apply(std::string_view answer, RawRow& row) const {
  if (answer != "accept" && answer != "reject") {
    row.verdict = Verdict::ignored;
  } else if (are_classes) {
    row.label = answer;
  } else if (answer == "reject") {
    row.verdict = Verdict::rejected;
  }
}

std::optional<Verdicts> find_verdicts(Table& table, const Columns& columns,
                                      const config::Domain& domain) {
  const std::optional<std::size_t> column = column_named(table.names, {"answer"});
  // A selection may carry a source's old answers along, beside the new labels.
  const bool is_selection = domain.labels == config::Labels::returned && table.is_grid &&
                            column_named(table.names, {"rank"});
  if (!column || !columns.label || domain.of_questions() || is_selection) return std::nullopt;

  std::set<std::string> answers;
  std::set<std::string> labels;
  const std::set<std::string> known{"", "accept", "ignore", "reject"};
  table.for_each({{*column, *columns.label}},
                 [&](std::span<const Cell> cells, std::size_t /*line*/) {
                   if (labels.size() < 2) labels.insert(cells[*columns.label].text);
                   answers.insert(cells[*column].text);
                   return known.contains(cells[*column].text);
                 });
  if (!std::ranges::includes(known, answers) || answers.size() == answers.count(""))
    return std::nullopt;
  const bool asks_one = labels.size() == 1 && answers.contains("reject");
  return Verdicts{*column, !domain.of_tags() && (asks_one || column == columns.label)};
}

}  // namespace domsweep::data
