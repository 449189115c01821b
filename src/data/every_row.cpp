#include "domsweep/data/every_row.hpp"

#include <algorithm>

#include "domain_reader.hpp"
#include "domsweep/core/stop.hpp"
#include "domsweep/data/folding.hpp"
#include "domsweep/data/questions.hpp"
#include "domsweep/data/readers.hpp"
#include "paths.hpp"

namespace domsweep::data {
namespace {

/// Adds a column for a text that has none, as in plain lines, folders and nested formats.
void keep_as_cell(const char* column, std::string_view text, Row& row) {
  const auto holds_it = [&](const OtherCell& cell) { return cell.value == text; };
  if (!text.empty() && std::ranges::none_of(row.other_cells, holds_it))
    row.other_cells.push_back({column, std::string(text)});
}

Row row_to_predict(const RawRow& raw, const config::Domain& domain) {
  Row row{.text = as_kept(raw.text, domain.of_tags()),
          .second_text = std::string(trim(raw.second_text.value_or(""))),
          .line = raw.line,
          .other_cells = {raw.other_cells.begin(), raw.other_cells.end()}};
  if (raw.second_text && row.second_text.empty()) row.text.clear();
  if (!raw.member.empty()) row.other_cells.push_back({"file", std::string(raw.member)});
  keep_as_cell("text", raw.text, row);
  return row;
}

Row row_to_predict(const RawQuestion& raw) {
  Row row{.text = std::string(trim(raw.passage).empty() ? "" : trim(raw.question)),
          .passage = std::make_shared<std::string>(raw.passage),
          .line = raw.line,
          .other_cells = {raw.other_cells.begin(), raw.other_cells.end()}};
  keep_as_cell("question", raw.question, row);
  keep_as_cell("context", raw.passage, row);
  return row;
}

}  // namespace

void for_every_row(const config::Domain& domain, const std::function<void(Row)>& visit) {
  constexpr OtherColumns all = OtherColumns::keep_with_texts;
  const auto hand_on = [&](Row row) {
    throw_if_stop_requested();
    if (!row.other_cells.empty()) visit(std::move(row));  // Else it is a title or a blank line.
  };
  for (const fs::path& path : find_files(domain).files) {
    if (domain.of_questions()) {
      read_questions(
          path, domain, [&](const RawQuestion& raw) { hand_on(row_to_predict(raw)); }, all);
    } else {
      read_rows(
          path, domain, [&](const RawRow& raw) { hand_on(row_to_predict(raw, domain)); }, all);
    }
  }
}

}  // namespace domsweep::data
