#include "tags.hpp"

#include <algorithm>
#include <set>

#include "domsweep/core/json.hpp"
#include "domsweep/core/wording.hpp"
#include "domsweep/data/folding.hpp"
#include "domsweep/data/labels.hpp"
#include "domsweep/stats/spans.hpp"
#include "span_places.hpp"

namespace domsweep::data {
namespace {

bool has_prefix(std::string_view tag) {
  return tag.size() > 2 && tag[1] == '-' && tag.substr(0, 1).find_first_of("BIESLUbieslu") == 0;
}

/// A word is in a span if any of its characters is.
std::vector<std::string> tags_from_spans(const Json& spans, std::string_view text,
                                         std::string_view where) {
  std::vector<std::size_t> starts;
  std::vector<std::size_t> ends;
  const char* counted = text.data();
  for (const std::string_view word : words_in(text)) {
    starts.push_back((ends.empty() ? 0 : ends.back()) + (word.data() - counted));
    ends.push_back(starts.back() + count_characters(word));
    counted = word.end();
  }

  std::vector<std::string> tags(starts.size(), "O");
  for (const Json& span : spans) {
    std::string type;
    append_word(type, span.at("labels").at(0).get<std::string>());
    const auto [start, end] = place_span(text, {span.at("start"), span.at("end")},
                                         span.value("text", std::string()), where);
    const std::size_t first = std::ranges::upper_bound(ends, start) - ends.begin();
    const std::size_t past = std::ranges::lower_bound(starts, end) - starts.begin();
    if (start >= end || first >= past)
      throw InputError("{}: the span from {} to {} holds no word of its text", where, start, end);
    for (std::size_t word = first; word < past; ++word) {
      if (tags[word] != "O")
        throw InputError("{}: two spans share a word, which can have one tag", where);
      tags[word] = (word == first ? "B-" : "I-") + type;
    }
  }
  return tags;
}

void refuse_slips(std::span<const Domain> domains) {
  std::map<std::string, std::string_view> spellings;
  for (const Domain& domain : domains) {
    const auto& uses = domain.tally.labels;
    const bool has_prefixes =
        std::ranges::any_of(uses, [](const auto& use) { return has_prefix(use.first); });
    for (const auto& [tag, use] : uses) {
      const std::string_view type = stats::entity_type(tag);
      const std::string_view usual = spellings.emplace(fold(type), type).first->second;
      if (usual != type) {
        throw InputError(
            "{}: the type {} is written {} elsewhere; correct it, or map it in {}.label_map",
            use.first_seen, quote(type), quote(usual), domain.key);
      }
      if (looks_like_tag(tag) || !(has_prefixes || label_number(tag))) continue;
      throw InputError(
          "{}: the tag {} is neither O nor like B-PER; correct it, map it in {}.label_map, or list "
          "all tags in `labels` at the top of the config",
          use.first_seen, quote(tag), domain.key);
    }
  }
}

}  // namespace

bool looks_like_tag(std::string_view cell) {
  return cell == "O" || cell == "o" || (has_prefix(cell) && words_in(cell).size() == 1);
}

void append_word(std::string& words, std::string_view word) {
  constexpr std::string_view no_break_space = "\u00a0";
  const std::vector<std::string_view> parts = words_in(word);
  if (!words.empty()) words += ' ';
  words += parts.empty() ? no_break_space : parts.front();
  for (std::size_t part = 1; part < parts.size(); ++part)
    words.append(no_break_space).append(parts[part]);
}

bool holds_spans(std::string_view label) { return trim(label).starts_with('['); }

std::vector<std::string> read_spans(std::string_view label, std::string_view text,
                                    std::span<const std::string> known, std::string_view where) {
  std::vector<std::string> tags = interpret_json(
      label, where, [&](const Json& spans) { return tags_from_spans(spans, text, where); });
  const auto is_known = [&](std::string_view tag) { return std::ranges::count(known, tag) > 0; };
  for (std::string& tag : tags) {
    if (tag == "O" && !known.empty() && !is_known(tag))
      throw InputError("{}: a word is in no span, and O is not among the tags", where);
    if (tag != "O" && !is_known(tag) && is_known(tag.substr(2))) tag.erase(0, 2);
  }
  return tags;
}

std::vector<std::string> read_tags(std::string_view label, std::string_view text,
                                   std::string_view where) {
  const std::vector<std::string_view> tags = words_in(label);
  const std::size_t words = words_in(text).size();
  if (tags.size() == words) return {tags.begin(), tags.end()};
  throw InputError("{}: found {} for {}; give one for each, with spaces between", where,
                   count_of(tags.size(), "tag"), count_of(words, "word"));
}

void convert_to_bio(std::span<std::string> tags) {
  std::string open;
  for (std::string& tag : tags) {
    if (tag == "o" || (has_prefix(tag) && tag.substr(2) == "O")) tag = "O";
    if (!has_prefix(tag)) {
      open.clear();
      continue;
    }
    const std::string type = tag.substr(2);
    const bool begins = type != open || tag.find_first_of("BSUbsu") == 0;
    open = tag.find_first_of("ESLUeslu") == 0 ? "" : type;
    tag[0] = begins ? 'B' : 'I';
  }
}

std::vector<std::string> settle_tags(std::span<const Domain> domains,
                                     std::span<const std::string> declared) {
  std::set<std::string> tags(declared.begin(), declared.end());
  if (declared.empty()) refuse_slips(domains);
  for (const Domain& domain : domains) {
    if (!declared.empty()) require_among(domain, declared);
    for (const auto& [tag, use] : domain.tally.labels) {
      tags.insert(tag);
      if (tag.starts_with("B-")) tags.insert("I" + tag.substr(1));
    }
  }
  std::vector<std::string> ordered(tags.begin(), tags.end());
  std::ranges::stable_sort(ordered, {}, stats::entity_type);
  return ordered;
}

}  // namespace domsweep::data
