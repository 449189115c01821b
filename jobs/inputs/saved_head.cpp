#include "jobs/inputs/saved_head.hpp"

#include "domsweep/core/json.hpp"
#include "domsweep/hub/model_files.hpp"

namespace domsweep::jobs {

SavedHead SavedHead::of(const std::string& model) {
  constexpr std::array tasks{std::pair("ForSequenceClassification", "classification"),
                             std::pair("ForTokenClassification", "tagging"),
                             std::pair("ForQuestionAnswering", "qa")};
  return interpret_json_file(hub::ModelFiles(model).get("config.json"), [&](const Json& config) {
    const std::string architecture =
        config.value("architectures", Json::array({"bare encoder"})).at(0);
    SavedHead head;
    for (const auto& [ending, task] : tasks) {
      if (architecture.ends_with(ending)) head.task = task;
    }
    if (head.task.empty()) {
      throw InputError(
          "{} is a {}, which has no head for classes, tags or answers; train one with `domsweep "
          "train --model`",
          model, architecture);
    }
    const Json names = config.value("id2label", Json{{"0", "LABEL_0"}, {"1", "LABEL_1"}});
    for (std::size_t number = 0; number < names.size(); ++number) {
      const Json& name = names.at(std::to_string(number));
      head.labels.push_back(name.is_string() ? name.get<std::string>() : name.dump());
    }
    const Json problem = config.value("problem_type", Json());
    if (problem == "multi_label_classification") head.task = "multilabel";
    if (head.labels.size() < 2 || problem == "regression")
      throw InputError("{} gives scores, and `predict` needs a model that gives labels", model);
    head.needs_pairs = config.value(pairs_key, false);
    return head;
  });
}

}  // namespace domsweep::jobs
