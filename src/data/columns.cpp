#include "columns.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <vector>

#include "domsweep/core/error.hpp"
#include "domsweep/core/wording.hpp"
#include "domsweep/data/folding.hpp"
#include "label_sets.hpp"
#include "no_labels.hpp"

namespace domsweep::data {
namespace {

using Names = std::vector<std::string>;

/// What a column is for.
struct Role {
  std::string key;  ///< Of a domain.
  std::string best_name;
  Names other_names;
  config::Column chosen;
  config::Column common;
  /// The column's name in a selection file. It wins over the user's columns copied into that file.
  std::string name_in_selection;
};

Role text_role(const config::Domain& domain) {
  Role role{"text",
            "text",
            {"reviewtext", "review_text", "review_body", "review", "sentence", "content", "body",
             "comment", "utterance", "tweet", "message"},
            domain.text,
            domain.common.text};
  if (domain.of_questions()) {
    role.best_name = "question";
    role.other_names = {"text"};
  } else if (domain.of_tags()) {
    role.best_name = "tokens";
    role.other_names = {"words", "word", "token", "text", "sentence"};
  }
  if (domain.labels == config::Labels::returned) role.name_in_selection = "text";
  return role;
}

Role label_role(const config::Domain& domain) {
  Role role{"label",
            "label",
            {"labels", "overall", "stars", "star_rating", "rating", "sentiment", "polarity",
             "class", "category", "intent", "target", "semantic_parse"},
            domain.label,
            domain.common.label};
  if (domain.of_questions()) {
    role.best_name = "answer";
    role.other_names = {"answers", "label"};
  } else if (domain.of_tags()) {
    role.best_name = "ner_tags";
    role.other_names = {"tags", "tag", "labels", "label", "spans", "entities"};
  }
  if (domain.labels == config::Labels::returned)
    role.name_in_selection = domain.of_questions() ? "answer" : "label";
  return role;
}

std::vector<std::size_t> matching(std::span<const std::string> names, const Names& wanted) {
  std::vector<std::size_t> found;
  for (std::size_t i = 0; i < names.size(); ++i) {
    const std::string name = fold(names[i]);
    if (!name.empty() && std::ranges::count(wanted, name) > 0) found.push_back(i);
  }
  return found;
}

std::string name_in(const config::Column& column) {
  const auto* name = std::get_if<std::string>(&column);
  return name != nullptr ? fold(*name) : "";
}

std::vector<std::size_t> surely_named_for(const Role& role, std::span<const std::string> names) {
  if (!name_in(role.chosen).empty()) {
    // select.labelled's keys also apply to other rounds' selections, which may lack the column.
    if (auto found = matching(names, {name_in(role.chosen)});
        !found.empty() || role.name_in_selection.empty())
      return found;
  }
  for (const std::string& name : {role.name_in_selection, name_in(role.common), role.best_name}) {
    if (auto found = matching(names, {name}); !found.empty()) return found;
  }
  return {};
}

std::vector<std::size_t> named_for(const Role& role, std::span<const std::string> names) {
  const std::vector<std::size_t> found = surely_named_for(role, names);
  return found.empty() && name_in(role.chosen).empty() ? matching(names, role.other_names) : found;
}

/// "Ticket text" is as likely to be the text as "Comment" is.
std::vector<std::size_t> candidates_for(const Role& role, std::span<const std::string> names) {
  std::vector<std::size_t> found = named_for(role, names);
  if (found.size() != 1 || !surely_named_for(role, names).empty()) return found;
  const std::string taken = fold(names[found.front()]);
  if (taken.ends_with(role.best_name)) return found;
  for (std::size_t i = 0; i < names.size(); ++i) {
    const std::string name = fold(names[i]);
    const std::size_t last_word = name.find_last_of(" _-.") + 1;
    if (name.substr(last_word) == role.best_name && !name.starts_with("label")) found.push_back(i);
  }
  return found;
}

std::string how_to_set(const Role& role, const config::Domain& domain) {
  const bool has_option = role.chosen.index() == 0 && (role.key == "text" || role.key == "label");
  return fmt::format("set {}.{}{}", domain.key(), role.key,
                     has_option ? fmt::format(" (or --{})", role.key) : "");
}

[[noreturn]] void refuse_missing(const Role& role, std::span<const std::string> names,
                                 const config::Domain& domain, std::string_view where) {
  Names quoted;
  for (const std::string& name : names.first(std::min<std::size_t>(names.size(), 20)))
    quoted.push_back(quote(name));
  const auto* name =
      std::get_if<std::string>(role.chosen.index() == 0 ? &role.common : &role.chosen);
  const bool may_be_lines =
      role.key == "text" && domain.labels == config::Labels::ignored && !domain.of_questions();
  const std::string message = fmt::format(
      "{}: no {} column among {}; {} to the column's name, or to its number if there is no "
      "header{}",
      where, name != nullptr ? quote(*name) : role.best_name, fmt::join(quoted, ", "),
      how_to_set(role, domain),
      may_be_lines
          ? fmt::format(". If each line is one text, set {}.format = \"txt\"", domain.key())
          : "");
  if (role.key == "label" && name == nullptr) throw NoLabels("{}", message);
  throw InputError("{}", message);
}

std::size_t find_column(const Role& role, std::span<const std::string> names,
                        const config::Domain& domain, std::string_view where) {
  const bool is_selection = !role.name_in_selection.empty() &&
                            matching(names, {"rank", "domain", role.name_in_selection}).size() == 3;
  if (const auto* number = std::get_if<std::size_t>(&role.chosen);
      number != nullptr && !is_selection) {
    if (*number <= names.size()) return *number - 1;
    throw InputError("{}: {}.{} is {}, but there are {}", where, domain.key(), role.key, *number,
                     count_of(names.size(), "column"));
  }
  const std::vector<std::size_t> found = candidates_for(role, names);
  if (found.size() == 1) return found.front();
  const auto* number = std::get_if<std::size_t>(&role.common);
  if (number != nullptr && *number <= names.size() && role.chosen.index() == 0) return *number - 1;
  if (found.empty()) refuse_missing(role, names, domain, where);
  const bool are_alike = fold(names[found[0]]) == fold(names[found[1]]);
  throw InputError("{}: both {} and {} could be the {}; {} to {}", where, quote(names[found[0]]),
                   quote(names[found[1]]), role.best_name, how_to_set(role, domain),
                   are_alike ? fmt::format("{} or {}", found[0] + 1, found[1] + 1) : "one of them");
}

/// The columns of a pair's two texts, if they have usual names and the config names no other text.
std::optional<std::array<std::size_t, 2>> usual_pair(std::span<const std::string> names,
                                                     const config::Domain& domain) {
  constexpr std::array<std::array<const char*, 2>, 10> pairs{{{"text", "text_pair"},
                                                              {"question", "sentence"},
                                                              {"question", "passage"},
                                                              {"query", "passage"},
                                                              {"question1", "question2"},
                                                              {"sentence1", "sentence2"},
                                                              {"sentence_a", "sentence_b"},
                                                              {"premise", "hypothesis"},
                                                              {"text1", "text2"},
                                                              {"text_a", "text_b"}}};
  if (!domain.task.takes_pairs()) return std::nullopt;
  const Role role = text_role(domain);
  const bool is_selection = matching(names, {"rank", "domain", "text"}).size() == 3;
  if (!is_selection && (role.chosen.index() != 0 || column_named(names, {name_in(role.common)})))
    return std::nullopt;
  const bool has_our_names = is_selection || column_named(names, {role.name_in_selection});
  for (const auto& [first, second] : std::span(pairs).first(has_our_names ? 1 : pairs.size())) {
    const auto one = column_named(names, {first});
    const auto other = column_named(names, {second});
    if (one && other) return std::array{*one, *other};
  }
  return std::nullopt;
}

/// For tagging. Spans' offsets refer to "text", not "tokens". In a table with one word per row,
/// "sentence" is a sentence id and not the text.
Role text_role_among(std::span<const std::string> names, const config::Domain& domain) {
  Role role = text_role(domain);
  if (!domain.of_tags()) return role;
  if (column_named(names, {"spans", "entities", "_input_hash"}) && column_named(names, {"text"}) &&
      !column_named(names, {"ner_tags", "tags", "labels"}))
    role.best_name = "text";
  if (column_named(names, {"word", "token"})) std::erase(role.other_names, "sentence");
  return role;
}

Columns find_texts(const Table& table, const config::Domain& domain) {
  const std::span<const std::string> names = table.names;
  const auto find = [&](const Role& role) { return find_column(role, names, domain, table.where); };
  const auto pair = usual_pair(names, domain);
  Columns columns{.text = pair ? pair->front() : find(text_role_among(names, domain))};
  Role second{"text_pair", "text_pair", {}, domain.text_pair, domain.common.text_pair};
  if (domain.labels == config::Labels::returned) second.name_in_selection = "text_pair";
  if (second.chosen.index() != 0 || second.common.index() != 0) {
    columns.second_text = find(second);
  } else if (pair) {
    columns.second_text = pair->back();
  }
  if (columns.second_text != columns.text) return columns;
  throw InputError("{}: column {} cannot be both texts of {}", table.where, columns.text + 1,
                   domain.key());
}

/// A column that is surely the label's wins over columns of 0 and 1.
void find_labels(Table& table, const config::Domain& domain, Columns& columns) {
  const Role role = label_role(domain);
  const bool is_named = role.chosen.index() != 0 || !surely_named_for(role, table.names).empty() ||
                        column_named(table.names, {"labels"});
  if (domain.task.of_label_sets() && !is_named) columns.indicators = find_indicators(table);
  if (!columns.indicators.empty()) return;
  columns.label = find_column(role, table.names, domain, table.where);
  if (columns.label != columns.text && columns.label != columns.second_text) return;
  throw InputError("{}: column {} cannot be both the text and the label of {}", table.where,
                   *columns.label + 1, domain.key());
}

}  // namespace

std::optional<std::size_t> column_named(std::span<const std::string> names, const Names& wanted) {
  const std::vector<std::size_t> found = matching(names, wanted);
  return found.empty() ? std::nullopt : std::optional(found.front());
}

std::optional<std::size_t> column_naming_text(std::span<const std::string> cells,
                                              const config::Domain& domain) {
  if (const auto pair = usual_pair(cells, domain)) return pair->front();
  const std::vector<std::size_t> found = named_for(text_role(domain), cells);
  return found.empty() ? std::nullopt : std::optional(found.front());
}

bool names_label(std::span<const std::string> cells, const config::Domain& domain) {
  return !named_for(label_role(domain), cells).empty();
}

bool surely_names_text(const std::string& cell, const config::Domain& domain) {
  return !surely_named_for(text_role(domain), {&cell, 1}).empty();
}

bool is_column(const config::Column& given, std::span<const std::string> names,
               std::size_t column) {
  if (const auto* number = std::get_if<std::size_t>(&given)) return *number == column + 1;
  return given.index() != 0 && name_in(given) == fold(names[column]);
}

bool has_column_numbers(const config::Domain& domain, std::size_t columns) {
  const auto is_numbered = [&](const Role& role) {
    const auto* common = std::get_if<std::size_t>(&role.common);
    return role.chosen.index() == 0 ? common != nullptr && *common <= columns
                                    : std::holds_alternative<std::size_t>(role.chosen);
  };
  return is_numbered(text_role(domain)) &&
         (domain.labels == config::Labels::ignored || is_numbered(label_role(domain)));
}

std::optional<std::size_t> sentence_column(std::span<const std::string> names,
                                           const config::Domain& domain, std::string_view where) {
  const Role role{
      "sentence",
      "sentence_id",
      {"sentence #", "sentence id", "sentence_idx", "sentence_no", "sent_id", "sentence"},
      domain.sentence};
  if (role.chosen.index() == 0 && named_for(role, names).empty()) return std::nullopt;
  return find_column(role, names, domain, where);
}

Columns find_columns(Table& table, const config::Domain& domain) {
  Columns columns = find_texts(table, domain);
  const bool has_labels = domain.labels != config::Labels::ignored && !table.adds_labels();
  if (has_labels) find_labels(table, domain, columns);
  const std::span<const std::string> names = table.names;
  if (has_labels) {
    if (domain.of_tags() || domain.task.of_label_sets())
      columns.annotation = column_named(names, {"annotation_id"});
    columns.annotator = column_named(names, {"annotation_id"});
    if (!columns.annotator && domain.labels == config::Labels::returned)
      columns.annotator = column_named(names, {"annotator"});
    if (columns.annotator) columns.ground_truth = column_named(names, {"ground_truth"});
  }
  if (domain.labels == config::Labels::returned) {
    // Label Studio's exports have an id of their own.
    columns.id = column_named(names, {"row_id"});
    if (!columns.id) columns.id = column_named(names, {"id"});
  }
  if (!domain.of_questions()) return columns;
  Role passage{"context", "context", {"passage"}, domain.context};
  if (domain.labels == config::Labels::returned) passage.name_in_selection = "context";
  columns.passage = find_column(passage, names, domain, table.where);
  columns.answer_start = column_named(names, {"answer_start"});
  return columns;
}

std::vector<ColumnRole> roles_in(const Columns& columns, const config::Domain& domain) {
  std::vector<ColumnRole> roles{{"text", columns.text}};
  const auto add = [&](const char* role, std::optional<std::size_t> column) {
    if (column) roles.push_back({role, *column});
  };
  add("context", columns.passage);
  add("text_pair", columns.second_text);
  if (domain.labels != config::Labels::ignored) add("label", columns.label);
  for (const std::size_t column : columns.indicators) add("a label", column);
  add("answer's start", columns.answer_start);
  add("sentence", columns.sentence);
  add("accepted or not", columns.verdict);
  add("annotated or not", columns.annotation);
  if (columns.annotator != columns.annotation) add("vote", columns.annotator);
  add("ground truth or not", columns.ground_truth);
  add("id", columns.id);
  return roles;
}

}  // namespace domsweep::data
