#include "jobs/outputs/selection_files.hpp"

#include <nlohmann/json.hpp>

#include "domsweep/core/json.hpp"
#include "domsweep/core/log.hpp"
#include "domsweep/stats/spans.hpp"

namespace domsweep::jobs {
namespace {

using OrderedJson = nlohmann::ordered_json;

constexpr const char* selection_jsonl = "selection.jsonl";
constexpr const char* kept_folder = "labelled";

std::vector<fs::path> edited_files(const Output& output) {
  std::vector<fs::path> files{output.folder() / selection_csv, output.folder() / selection_jsonl};
  std::erase_if(files, [&](const fs::path& file) {
    return !fs::is_regular_file(file) || output.is_ours(file);
  });
  return files;
}

void keep(const Output& output, const fs::path& edited) {
  fs::create_directories(output.folder() / kept_folder);
  for (int number = 1;; ++number) {
    const fs::path kept = output.folder() / kept_folder /
                          fmt::format("selection-{:03}{}", number, edited.extension().string());
    if (fs::exists(kept)) continue;
    sync_and_rename(edited, kept);
    log::info("Your {} is now {}, where later runs find it.", edited.filename().string(),
              kept.string());
    return;
  }
}

OrderedJson to_json(const Table& table, const Table::Row& row) {
  OrderedJson record;
  for (std::size_t column = 0; column < row.size(); ++column) {
    std::visit([&](const auto& value) { record[table.columns()[column]] = value; }, row[column]);
  }
  return record;
}

/// Label Studio's plain exports have columns of their own by these names.
OrderedJson to_task(OrderedJson data) {
  data["row_id"] = std::string(data["id"]);
  for (const char* taken : {"id", "label", "answer"}) data.erase(taken);
  return {{"data", std::move(data)}};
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

}  // namespace

void write_selection(const Output& output, const Table& rows, const config::TaskKind& task,
                     std::span<const std::string> labels) {
  std::string lines;
  OrderedJson tasks = OrderedJson::array();
  for (const Table::Row& row : rows.rows()) {
    lines += dump_json(to_json(rows, row)) + '\n';
    tasks.push_back(to_task(to_json(rows, row)));
  }
  for (const fs::path& edited : edited_files(output)) keep(output, edited);
  output.write_file(selection_csv, rows.to_csv());
  output.write_file(selection_jsonl, lines);
  output.write_file("label-studio.json", dump_json(tasks) + '\n');
  output.write_file("label-studio.xml", labelling_interface(task, labels));
}

void add_labels_kept_in(const Output& output, config::Study& study) {
  std::vector<fs::path>& paths = study.select.labelled.paths;
  const fs::path kept = output.folder() / kept_folder;
  if (fs::is_directory(kept) && !fs::is_empty(kept)) paths.push_back(kept);
  std::ranges::move(edited_files(output), std::back_inserter(paths));
}

}  // namespace domsweep::jobs
