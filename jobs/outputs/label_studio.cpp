#include "jobs/outputs/label_studio.hpp"

#include <sstream>

#include "domsweep/core/json.hpp"
#include "domsweep/core/wording.hpp"
#include "domsweep/data/folding.hpp"
#include "domsweep/data/questions.hpp"
#include "domsweep/stats/spans.hpp"
#include "jobs/outputs/selection_files.hpp"
#include "jobs/problems/multilabel.hpp"

namespace domsweep::jobs {
namespace {

using OrderedJson = nlohmann::ordered_json;

/// `span` is a view into `text`.
OrderedJson span_result(const char* control, const char* field, std::string_view text,
                        std::string_view span, std::string_view label) {
  const std::size_t start = count_characters(text.substr(0, span.data() - text.data()));
  return {{"from_name", control},
          {"to_name", field},
          {"type", "labels"},
          {"value",
           {{"start", start},
            {"end", start + count_characters(span)},
            {"text", span},
            {"labels", OrderedJson::array({label})}}}};
}

OrderedJson entity_results(std::string_view text, std::string_view tags) {
  const std::vector<std::string_view> words = data::words_in(text);
  OrderedJson results = OrderedJson::array();
  for (const auto& [first, last, type] : stats::entities_in(data::words_in(tags)))
    results.push_back(
        span_result("label", "text", text, {words[first].begin(), words[last].end()}, type));
  return results;
}

OrderedJson results_for(const std::string& suggestion, const OrderedJson& data,
                        const config::TaskKind& task) {
  if (task.of_tags()) return entity_results(data["text"].get_ref<const std::string&>(), suggestion);
  if (task.of_questions()) {
    const std::string_view passage = data["context"].get_ref<const std::string&>();
    const auto placed = data::place_answer(passage, {.text = suggestion});
    if (!placed) return OrderedJson::array();
    return OrderedJson::array(
        {span_result("answer", "context", passage, placed->range.of(passage), "Answer")});
  }
  const OrderedJson choice{
      {"from_name", "label"},
      {"to_name", "text"},
      {"type", "choices"},
      {"value",
       {{"choices", task.of_label_sets() ? labels_in_set(suggestion) : std::vector{suggestion}}}}};
  return OrderedJson::array({choice});
}

/// Drops the columns whose names Label Studio's plain exports use themselves. A suggestion becomes
/// a prediction, which is never read back as a label.
OrderedJson to_task(OrderedJson data, const config::TaskKind& kind) {
  const std::string suggestion = data.value(suggestion_column, "");
  data["row_id"] = std::string(data["id"]);
  for (const char* taken : {"id", "label", "answer", suggestion_column}) data.erase(taken);
  OrderedJson task{{"data", data}};
  if (suggestion.empty()) return task;
  task["predictions"].push_back(
      {{"model_version", "domsweep"}, {"result", results_for(suggestion, data, kind)}});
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

}  // namespace

std::string label_studio_tasks(const Table& rows, const config::TaskKind& task) {
  OrderedJson tasks = OrderedJson::array();
  std::istringstream lines(rows.to_json_lines());
  for (std::string line; std::getline(lines, line);)
    tasks.push_back(to_task(OrderedJson::parse(line), task));
  return dump_json(tasks) + '\n';
}

std::string labelling_interface(const config::TaskKind& task, std::span<const std::string> labels,
                                bool of_pairs) {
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
{}  <Choices name="label" toName="text" choice="{}">
{}  </Choices>
</View>
)",
                     of_pairs ? "  <Text name=\"text_pair\" value=\"$text_pair\"/>\n" : "",
                     task.of_label_sets() ? "multiple" : "single", choices);
}

}  // namespace domsweep::jobs
