// Label Studio's full JSON export: tasks, each with its "data" and its "annotations". Its other
// exports are plain tables.

#include "label_studio.hpp"

#include <fmt/ranges.h>

#include "domsweep/core/error.hpp"
#include "label_sets.hpp"

namespace domsweep::data {
namespace {

namespace dom = simdjson::dom;

bool is_marked(dom::element annotation, std::string_view mark) {
  bool is_set = false;
  return annotation[mark].get(is_set) == simdjson::SUCCESS && is_set;
}

/// In the form that the plain exports have: the choice, or a list of spans as JSON.
std::vector<std::string> labels_in(dom::element annotation, const config::Domain& domain) {
  if (is_marked(annotation, "was_cancelled")) return {};

  std::vector<std::string> choices;
  std::vector<std::string> ratings;
  std::vector<std::string> spans;
  for (const dom::element result : annotation["result"].get_array()) {
    const std::string_view type = result["type"];
    if (type == "labels") spans.push_back(simdjson::minify(result["value"]));
    if (type == "rating") ratings.push_back(simdjson::minify(result["value"]["rating"].value()));
    if (type != "choices") continue;
    for (const std::string_view choice : result["value"]["choices"].get_array())
      choices.emplace_back(choice);
  }
  // With no span, a text has no entity, but a question has no answer.
  if (domain.of_tags() || (domain.of_questions() && !spans.empty()))
    return {fmt::format("[{}]", fmt::join(spans, ","))};
  if (domain.of_questions()) return spans;
  if (domain.task.of_label_sets()) return {as_label_list(choices)};
  return choices.empty() ? ratings : choices;
}

simdjson::simdjson_result<dom::element> annotations_of(dom::element task) {
  return task[task["annotations"].is_array() ? "annotations" : "completions"];
}

}  // namespace

bool is_label_studio_task(JsonRecords::Element record) {
  return record["data"].is_object() && annotations_of(record).is_array();
}

void read_annotations(JsonRecords::Element task, RawRow row, const config::Domain& domain,
                      const fs::path& path, const RowSink& sink) {
  bool any = false;
  for (const dom::element annotation : annotations_of(task).get_array()) {
    const std::vector<std::string> labels = labels_in(annotation, domain);
    if (labels.empty()) continue;
    if (labels.size() > 1) {
      throw InputError(
          "{}:{}: the annotation has {} choices, and a text can have one label; for several, set "
          "task = \"multilabel\"",
          path.string(), row.line, labels.size());
    }
    row.label = labels.front();
    row.vote = is_marked(annotation, "ground_truth") ? Vote::ground_truth : Vote::annotator;
    sink(row);
    any = true;
  }
  if (!any) sink(row);
}

}  // namespace domsweep::data
