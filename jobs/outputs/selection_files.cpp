#include "jobs/outputs/selection_files.hpp"

#include <algorithm>

#include "domsweep/core/log.hpp"
#include "domsweep/data/excel.hpp"
#include "jobs/outputs/label_studio.hpp"
#include "jobs/outputs/own_columns.hpp"

namespace domsweep::jobs {
namespace {

/// Empty, with a warning, if Excel cannot hold the table. The other files still serve.
std::optional<std::string> as_workbook(const Table& table) {
  std::vector<std::vector<std::string>> rows{table.columns()};
  for (const Table::Row& row : table.rows())
    std::ranges::transform(row, std::back_inserter(rows.emplace_back()), Table::as_text);
  try {
    return data::to_xlsx(rows);
  } catch (const InputError& error) {
    log::warn("there is no {}: {}", selection_xlsx, error.what());
    return std::nullopt;
  }
}

}  // namespace

void write_selection(const Output& output, const Table& rows,
                     std::span<const data::Row* const> selected, const config::TaskKind& task,
                     std::span<const std::string> labels) {
  const Table table = with_own_columns(rows, selected);
  const std::string lines = table.to_json_lines();

  // Release 0.1.0 kept no copy of its selections.
  if (const fs::path last = output.folder() / selection_jsonl; output.is_ours(last))
    keep_offer(output, read_file(last));
  keep_offer(output, lines);
  const auto keep = std::bind_front(keep_labels, std::cref(output));
  output.replace_file(selection_xlsx, as_workbook(table), keep);
  output.replace_file(selection_csv, table.to_csv(), keep);
  output.replace_file(selection_jsonl, lines, keep);
  output.write_file("label-studio.json", label_studio_tasks(rows, task));
  output.write_file(
      "label-studio.xml",
      labelling_interface(task, labels, std::ranges::count(rows.columns(), "text_pair") > 0));
}

}  // namespace domsweep::jobs
