#include "columns.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <vector>

#include "domsweep/core/error.hpp"
#include "domsweep/core/wording.hpp"
#include "domsweep/data/folding.hpp"

namespace domsweep::data {
namespace {

/// What a column is for. Its key is also its first choice of name.
struct Role {
  std::string key;
  std::vector<std::string> other_names;
  config::Column chosen;
};

Role text_role(const config::Domain& domain) {
  if (domain.of_questions()) return {"question", {"text"}, domain.text};
  if (domain.of_tags()) return {"tokens", {"words", "text", "sentence"}, domain.text};
  return {"text",
          {"reviewtext", "review_text", "review_body", "review", "sentence", "content", "body",
           "comment", "utterance", "tweet", "message"},
          domain.text};
}

Role label_role(const config::Domain& domain) {
  if (domain.of_questions()) return {"answer", {"label"}, domain.label};
  if (domain.of_tags()) return {"ner_tags", {"tags", "labels", "label"}, domain.label};
  return {"label",
          {"labels", "overall", "stars", "star_rating", "rating", "sentiment", "polarity", "class",
           "category", "intent", "target", "semantic_parse"},
          domain.label};
}

std::vector<std::size_t> matching(std::span<const std::string> names,
                                  const std::vector<std::string>& wanted) {
  std::vector<std::size_t> found;
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (std::ranges::count(wanted, fold(names[i])) > 0) found.push_back(i);
  }
  return found;
}

std::vector<std::size_t> named_for(const Role& role, std::span<const std::string> names) {
  if (const auto* name = std::get_if<std::string>(&role.chosen))
    return matching(names, {fold(*name)});
  const std::vector<std::size_t> first_choice = matching(names, {role.key});
  return first_choice.empty() ? matching(names, role.other_names) : first_choice;
}

std::size_t find_column(const Role& role, std::span<const std::string> names,
                        const std::string& key, std::string_view source) {
  if (const auto* number = std::get_if<std::size_t>(&role.chosen)) {
    if (*number <= names.size()) return *number - 1;
    throw InputError("{}: {} is {}, but there are {}", source, key, *number,
                     count_of(names.size(), "column"));
  }
  const std::vector<std::size_t> found = named_for(role, names);
  if (found.size() == 1) return found.front();
  if (found.size() > 1) {
    throw InputError("{}: both {} and {} could be the {}; set {} to one of them", source,
                     quote(names[found[0]]), quote(names[found[1]]), role.key, key);
  }
  std::vector<std::string> quoted;
  for (const std::string& name : names.first(std::min<std::size_t>(names.size(), 20))) {
    quoted.push_back(quote(name));
  }
  const auto* name = std::get_if<std::string>(&role.chosen);
  throw InputError(
      "{}: no {} column among {}; set {} to the column's name, or to its number if "
      "there is no header",
      source, name != nullptr ? quote(*name) : role.key, fmt::join(quoted, ", "), key);
}

}  // namespace

bool names_text(std::span<const std::string> cells, const config::Domain& domain) {
  return !named_for(text_role(domain), cells).empty();
}

bool names_label(std::span<const std::string> cells, const config::Domain& domain) {
  return !named_for(label_role(domain), cells).empty();
}

Columns find_columns(std::span<const std::string> names, const config::Domain& domain,
                     std::string_view source) {
  const std::size_t text = find_column(text_role(domain), names, domain.key() + ".text", source);
  Columns columns{{&RawRow::text, text}};
  if (domain.labels != config::Labels::ignored) {
    const std::size_t label =
        find_column(label_role(domain), names, domain.key() + ".label", source);
    if (text == label) {
      throw InputError("{}: {} cannot be both the text and the label of {}", source,
                       quote(names[text]), domain.key());
    }
    columns.push_back({&RawRow::label, label});
  }
  const auto add_if_there = [&](std::string_view RawRow::* field, const Role& role) {
    const std::vector<std::size_t> found = named_for(role, names);
    if (!found.empty()) columns.push_back({field, found.front()});
    return !found.empty();
  };
  if (domain.labels == config::Labels::returned) add_if_there(&RawRow::id, {"id"});
  if (!domain.of_questions()) return columns;
  if (!add_if_there(&RawRow::passage, {"context", {"passage"}}))
    throw InputError("{}: not MRQA or SQuAD, nor a table with a 'context' column", source);
  add_if_there(&RawRow::answer_start, {"answer_start"});
  return columns;
}

}  // namespace domsweep::data
