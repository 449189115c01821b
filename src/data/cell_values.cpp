#include "cell_values.hpp"

#include "domsweep/data/folding.hpp"
#include "python_literals.hpp"
#include "tags.hpp"

namespace domsweep::data {
namespace {

std::string item_text(const Json& item) {
  if (item.is_null()) return {};
  return item.is_string() ? item.get<std::string>() : item.dump();
}

bool is_flat_list(const Json& value) {
  return value.is_array() && std::ranges::all_of(value, &Json::is_primitive);
}

std::string with_spaces(const Json& list) {
  std::string words;
  for (const Json& item : list) append_word(words, item_text(item));
  return words;
}

/// From doccano's [start, end, label], or an object of doccano's, Prodigy's or Label Studio's.
std::optional<Json> as_labelled_span(const Json& span) {
  if (span.is_array() && span.size() == 3)
    return Json{
        {"start", span[0]}, {"end", span[1]}, {"labels", Json::array({item_text(span[2])})}};
  if (!span.is_object()) return std::nullopt;
  Json found = span;
  for (const std::string edge : {"start", "end"}) {
    if (span.contains(edge + "_offset")) found[edge] = span[edge + "_offset"];
    if (!found.contains(edge)) return std::nullopt;
  }
  if (span.contains("label")) found["labels"] = Json::array({item_text(span["label"])});
  if (!found.contains("labels")) return std::nullopt;
  return found;
}

}  // namespace

std::optional<Json> structure_in(std::string_view text) {
  text = trim(text);
  if (!text.starts_with('[') && !text.starts_with('{')) return std::nullopt;
  const std::optional<std::string> json = python_to_json(text);
  if (!json) return std::nullopt;
  Json value = Json::parse(*json, nullptr, false);
  if (value.is_discarded()) return std::nullopt;
  return value;
}

std::optional<std::string> words_of(const Cell& cell) {
  // A sentence may well be "[ 1 ]".
  const std::string_view text = trim(cell.text);
  if (!cell.is_nested && text != "[]" && !text.starts_with("['") && !text.starts_with("[\""))
    return std::nullopt;
  const std::optional<Json> list = structure_in(text);
  if (!list || !is_flat_list(*list)) return std::nullopt;
  return with_spaces(*list);
}

std::optional<std::string> tags_of(const Cell& cell) {
  const std::optional<Json> list = structure_in(cell.text);
  if (!list) return trim(cell.text).starts_with('[') ? std::nullopt : std::optional(cell.text);
  if (!list->is_array()) return std::nullopt;
  // doccano exports a text that nobody has seen with an empty list too.
  if (list->empty()) return std::string(cell.is_nested ? "" : no_spans);
  if (is_flat_list(*list)) return with_spaces(*list);
  Json spans = Json::array();
  for (const Json& item : *list) {
    std::optional<Json> span = as_labelled_span(item);
    if (!span) return std::nullopt;
    spans.push_back(std::move(*span));
  }
  return spans.dump();
}

std::optional<std::vector<std::string>> labels_in(const Cell& cell) {
  const std::optional<Json> value = structure_in(cell.text);
  if (!value) return std::vector{cell.text};
  // Label Studio's plain exports have {"choices": [...]} and [{"rating": 5}].
  const Json& list = value->contains("choices") ? (*value)["choices"] : *value;
  if (!list.is_array()) return std::nullopt;
  std::vector<std::string> labels;
  for (const Json& item : list) {
    const Json& label = item.contains("rating") ? item["rating"] : item;
    if (!label.is_primitive()) return std::nullopt;
    labels.push_back(item_text(label));
  }
  return labels;
}

}  // namespace domsweep::data
