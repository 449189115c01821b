// Label Studio's full JSON export: tasks, each with its "data" and its "annotations". Its other
// exports are plain tables.

#include "label_studio.hpp"

#include "domsweep/core/error.hpp"

namespace domsweep::data {
namespace {

namespace dom = simdjson::dom;

/// In the form that the plain exports have: the choice, or a list of spans as JSON.
std::vector<std::string> labels_in(dom::element annotation, bool of_questions) {
  std::vector<std::string> labels;
  if (bool cancelled = false;
      annotation["was_cancelled"].get(cancelled) == simdjson::SUCCESS && cancelled)
    return labels;
  for (const dom::element result : annotation["result"].get_array()) {
    const std::string_view type = result["type"];
    if (of_questions && type == "labels")
      labels.push_back('[' + simdjson::minify(result["value"]) + ']');
    if (of_questions || type != "choices") continue;
    for (const std::string_view choice : result["value"]["choices"].get_array())
      labels.emplace_back(choice);
  }
  return labels;
}

}  // namespace

void read_annotations(JsonRecords::Element task, RawRow row, const config::Domain& domain,
                      const fs::path& path, const RowSink& sink) {
  bool any = false;
  for (const dom::element annotation : task["annotations"].get_array()) {
    const std::vector<std::string> labels = labels_in(annotation, domain.of_questions);
    if (labels.empty()) continue;
    if (labels.size() > 1 && !domain.of_questions) {
      throw InputError("{}:{}: the annotation has {} choices, and a text can have one label",
                       path.string(), row.line, labels.size());
    }
    row.label = labels.front();
    sink(row);
    any = true;
  }
  if (!any) sink(row);
}

}  // namespace domsweep::data
