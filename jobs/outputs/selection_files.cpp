#include "jobs/outputs/selection_files.hpp"

#include <nlohmann/json.hpp>
#include <sstream>

#include "domsweep/core/json.hpp"
#include "domsweep/core/log.hpp"
#include "domsweep/data/excel.hpp"
#include "domsweep/stats/spans.hpp"
#include "jobs/outputs/own_columns.hpp"

namespace domsweep::jobs {
namespace {

using OrderedJson = nlohmann::ordered_json;

/// Label Studio's plain exports have columns of their own by the names left out. A suggestion goes
/// among the predictions, which are never read back as labels.
OrderedJson to_task(OrderedJson data) {
  const std::string suggestion = data.value(suggestion_column, "");
  data["row_id"] = std::string(data["id"]);
  for (const char* taken : {"id", "label", "answer", suggestion_column}) data.erase(taken);
  OrderedJson task{{"data", std::move(data)}};
  if (suggestion.empty()) return task;
  const OrderedJson choice{{"from_name", "label"},
                           {"to_name", "text"},
                           {"type", "choices"},
                           {"value", {{"choices", OrderedJson::array({suggestion})}}}};
  task["predictions"].push_back(
      {{"model_version", "domsweep"}, {"result", OrderedJson::array({choice})}});
  return task;
}

std::string xml_attribute(std::string_view text) {
  std::string escaped;
  for (const char c : text) {
    const bool special = c == '<' || c == '>' || c == '&' || c == '"';
    escaped += special ? fmt::format("&#{};", int{c}) : std::string(1, c);
  }
  return escaped;
}

std::string labelling_interface(const config::TaskKind& task, std::span<const std::string> labels) {
  if (task.of_questions()) {
    return R"(<View>
  <Text name="text" value="$text"/>
  <Labels name="answer" toName="context">
    <Label value="Answer"/>
  </Labels>
  <Text name="context" value="$context"/>
</View>
)";
  }
  std::string choices;
  if (task.of_tags()) {
    for (const std::string& tag : labels) {
      if (stats::opens_entity(tag))
        choices +=
            fmt::format("    <Label value=\"{}\"/>\n", xml_attribute(stats::entity_type(tag)));
    }
    return fmt::format(R"(<View>
  <Labels name="label" toName="text">
{}  </Labels>
  <Text name="text" value="$text" granularity="word"/>
</View>
)",
                       choices);
  }
  for (const std::string& label : labels)
    choices += fmt::format("    <Choice value=\"{}\"/>\n", xml_attribute(label));
  return fmt::format(R"(<View>
  <Text name="text" value="$text"/>
  <Choices name="label" toName="text" choice="single">
{}  </Choices>
</View>
)",
                     choices);
}

/// Empty, with a warning, if there can be none: the other files serve as well.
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
  OrderedJson tasks = OrderedJson::array();
  std::istringstream ours(rows.to_json_lines());
  for (std::string line; std::getline(ours, line);)
    tasks.push_back(to_task(OrderedJson::parse(line)));

  // Release 0.1.0 kept no copy of its selections.
  if (const fs::path last = output.folder() / selection_jsonl; output.is_ours(last))
    keep_offer(output, read_file(last));
  keep_offer(output, lines);
  const auto keep = std::bind_front(keep_labels, std::cref(output));
  output.replace_file(selection_xlsx, as_workbook(table), keep);
  output.replace_file(selection_csv, table.to_csv(), keep);
  output.replace_file(selection_jsonl, lines, keep);
  output.write_file("label-studio.json", dump_json(tasks) + '\n');
  output.write_file("label-studio.xml", labelling_interface(task, labels));
}

}  // namespace domsweep::jobs
