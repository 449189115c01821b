#include "new_classes.hpp"

#include <algorithm>

#include "domsweep/core/error.hpp"
#include "domsweep/core/wording.hpp"
#include "domsweep/data/labels.hpp"

namespace domsweep::data {
namespace {

/// Among more classes, real ones are often a letter apart, as "time" and "timer" are.
constexpr std::size_t few_classes = 10;
constexpr std::size_t letters_of_an_abbreviation = 3;
constexpr std::size_t letters_of_a_long_label = 7;

std::string without_separators(std::string label) {
  std::erase_if(label, [](char letter) {
    return std::string_view(" _-.").find(letter) != std::string_view::npos;
  });
  return label;
}

bool looks_like(const std::string& found, const std::string& known, bool classes_are_few) {
  if (label_number(found) || label_number(known)) return false;
  const std::string one = without_separators(found);
  const std::string other = without_separators(known);
  if (one == other || one.empty()) return true;
  if (classes_are_few && one.size() <= letters_of_an_abbreviation && other.starts_with(one))
    return true;
  if (other.size() < (classes_are_few ? 3 : letters_of_a_long_label)) return false;
  // A first letter or a digit that differs is meant, as in get_alarm and set_alarm.
  const auto [letter, rest] = std::ranges::mismatch(one, other);
  if (letter != one.end() && std::isdigit(static_cast<unsigned char>(*letter)) != 0) return false;
  const std::size_t distance = edit_distance(one, other);
  if (distance == 1) return letter != one.begin() || one.size() != other.size();
  return distance == 2 && std::ranges::is_permutation(one, other);
}

/// What is wrong with it, if anything.
std::optional<std::string> doubt_about(const std::string& label,
                                       std::span<const std::string> known) {
  if (is_likely_blank(label)) return "is likely a blank";
  const auto is_number = [](const std::string& each) { return label_number(each).has_value(); };
  if (!known.empty() && std::ranges::count(known, is_number(label), is_number) == 0)
    return is_number(label) ? "stands among words" : "stands among numbers";
  for (const std::string& other : known) {
    if (looks_like(label, other, known.size() <= few_classes))
      return fmt::format("looks like a slip for {}", quote(other));
  }
  return std::nullopt;
}

}  // namespace

void add_new_classes(const Domain& returned, const config::Study& study, Corpus& corpus) {
  if (!study.labels.empty() || (study.task.of_tags() && !corpus.labels.empty()))
    return require_among(returned, corpus.labels);
  if (study.task.of_tags()) {
    if (!returned.rows.empty())
      corpus.spellings = corpus.labels = settle_labels({&returned, 1}, study);
    return;
  }

  // The commonest first, since a typo is rarer than what was meant.
  std::multimap<std::size_t, std::string, std::greater<>> by_rows;
  for (const auto& [label, use] : returned.tally.labels) {
    if (std::ranges::count(corpus.labels, label) == 0) by_rows.emplace(use.rows, label);
  }
  const ListedLabels confirmed(study.select.new_labels);
  for (const auto& [rows, label] : by_rows) {
    if (const auto doubt = doubt_about(label, corpus.labels);
        doubt && !confirmed.all().contains(label)) {
      throw InputError(
          "{}: the label {} {}; correct it, map it in {}.label_map or, if it is a new class, list "
          "it in select.new_labels",
          returned.tally.labels.at(label).first_seen, quote(label), *doubt, returned.key);
    }
    corpus.labels.push_back(label);
  }
  corpus.new_labels = by_rows.size();
  const std::span added = std::span(corpus.labels).last(corpus.new_labels);
  std::ranges::sort(added);
  std::ranges::move(spell_labels(added, returned, study.select.labelled, {}),
                    std::back_inserter(corpus.spellings));
}

}  // namespace domsweep::data
