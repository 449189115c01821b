#include "domsweep/data/labels.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <limits>
#include <set>

#include "domsweep/core/ascii.hpp"
#include "domsweep/core/error.hpp"
#include "domsweep/core/wording.hpp"
#include "domsweep/data/folding.hpp"
#include "tags.hpp"

namespace domsweep::data {
namespace {

std::vector<std::string> in_order(const std::set<std::string>& labels) {
  std::vector<std::string> ordered(labels.begin(), labels.end());
  std::ranges::stable_sort(ordered, {}, [](const std::string& label) {
    return label_number(label).value_or(std::numeric_limits<double>::infinity());
  });
  return ordered;
}

constexpr std::string_view parse_prefix = "[in:";

bool is_digits(std::string_view text) {
  return !text.empty() && text.find_first_not_of("0123456789") == std::string_view::npos;
}

/// Undoes only what saving does to a number: a plus, a decimal comma, a fraction of zeros, or an
/// exponent as printf and NumPy write it, with a sign and two digits.
std::optional<std::string> plain_number(std::string_view label) {
  const std::string_view exponent = label.substr(std::min(label.find('e'), label.size()));
  if (exponent.size() == 4 && (exponent[1] == '+' || exponent[1] == '-')) {
    if (const auto number = label_number(label)) return fmt::to_string(*number);
  }
  const std::string sign = label.starts_with('-') ? "-" : "";
  if (label.starts_with('+') || label.starts_with('-')) label.remove_prefix(1);
  const std::string_view whole = label.substr(0, label.find_first_of(".,"));
  if (!is_digits(whole)) return std::nullopt;
  if (whole == label) return sign + std::string(whole);
  const std::string_view fraction = label.substr(whole.size() + 1);
  const bool may_be_thousands = label[whole.size()] == ',' && fraction.size() > 2;
  if (!is_digits(fraction) || may_be_thousands) return std::nullopt;
  if (fraction.find_first_not_of('0') == std::string_view::npos) return sign + std::string(whole);
  return fmt::format("{}{}.{}", sign, whole, fraction);
}

/// Keeps the files' own class numbers, so that a model's outputs match the data set's.
std::optional<std::vector<std::string>> in_order_of_codes(std::span<const Domain> domains) {
  std::map<std::size_t, std::string> by_code;
  std::set<std::string> labels;
  for (const Domain& domain : domains) {
    for (const auto& [label, use] : domain.tally.labels) {
      if (!use.code || by_code.emplace(*use.code, label).first->second != label)
        return std::nullopt;
      labels.insert(label);
    }
  }
  if (labels.size() != by_code.size()) return std::nullopt;
  std::vector<std::string> ordered;
  ordered.reserve(by_code.size());
  for (const auto& [code, label] : by_code) ordered.push_back(label);
  return ordered;
}

std::set<std::string> labels_of(const Domain& domain) {
  std::set<std::string> labels;
  for (const auto& [label, use] : domain.tally.labels) labels.insert(label);
  return labels;
}

/// Numbered rows with no header look like labelled ones.
void refuse_ids(const Domain& domain) {
  constexpr std::size_t fewest_rows = 10;
  const std::size_t labels = domain.tally.labels.size();
  if (labels < fewest_rows || 10 * labels < 9 * domain.tally.usable()) return;
  throw InputError(
      "{}: {} have {} different labels, so those look like ids; set {}.label to the right column",
      domain.files.front(), count_of(domain.tally.usable(), "row"), with_commas(labels),
      domain.key);
}

void refuse_stray_labels(const Domain& domain) {
  std::size_t numbers = 0;
  std::size_t words = 0;
  for (const auto& [label, use] : domain.tally.labels)
    (label_number(label) ? numbers : words) += use.rows;
  for (const auto& [label, use] : domain.tally.labels) {
    if (label_number(label).has_value() == (numbers >= words)) continue;
    throw InputError(
        "{}: the label {} stands among {}; correct it, map it in {}.label_map, "
        "or list it in `labels` at the top of the config",
        use.first_seen, quote(label), numbers >= words ? "numbers" : "words", domain.key);
  }
}

/// Stars from 0 to 4 beside stars from 1 to 5 would train without complaint, and be wrong.
void require_one_scale(std::span<const Domain> domains, const std::set<std::string>& all) {
  const auto size = [](const Domain& domain) { return domain.tally.labels.size(); };
  const Domain& fullest = *std::ranges::max_element(domains, {}, size);
  const std::set<std::string> known = labels_of(fullest);
  if (known == all) return;
  const Domain& other = *std::ranges::find_if(domains, [&](const Domain& domain) {
    return !std::ranges::includes(known, labels_of(domain));
  });
  throw InputError(
      "the domains' labels differ: {} has {}, but {} has {}. Bring them to one scale "
      "with label_map or, if they are on one, list them all in `labels` at the top of "
      "the config",
      fullest.name, fmt::join(in_order(known), ", "), other.name,
      fmt::join(in_order(labels_of(other)), ", "));
}

}  // namespace

std::optional<double> label_number(std::string_view label) {
  if (label.starts_with('+')) label.remove_prefix(1);
  double number = 0;
  const auto [stop, error] = std::from_chars(label.begin(), label.end(), number);
  if (error != std::errc() || stop != label.end() || !std::isfinite(number)) return std::nullopt;
  return number + 0.0;  // Turns -0 into 0.
}

std::string_view label_as_written(std::string_view cell) {
  cell = trim(cell);
  if (ascii_lower(cell.substr(0, parse_prefix.size())) != parse_prefix) return cell;
  return words_in(cell).front().substr(parse_prefix.size());
}

std::string canonical_label(std::string_view written) {
  constexpr std::string_view fasttext_prefix = "__label__";
  std::string label = fold(label_as_written(written));
  if (label.starts_with(fasttext_prefix)) label.erase(0, fasttext_prefix.size());
  return plain_number(label).value_or(label);
}

ListedLabels::ListedLabels(std::span<const std::string> listed) {
  std::map<std::string, std::set<std::string>> spellings;
  for (const std::string& label : listed) spellings[canonical_label(label)].emplace(trim(label));
  for (auto& [label, written] : spellings) {
    if (written.size() > 1) apart_.merge(written);
  }
  for (const std::string& label : listed) all_.insert(spell(label));
}

std::string ListedLabels::spell(std::string_view written) const {
  return apart_.contains(trim(written)) ? std::string(trim(written)) : canonical_label(written);
}

bool is_likely_blank(std::string_view label) {
  constexpr std::array<std::string_view, 7> blanks{"na",   "nan",  "n/a", "#n/a",
                                                   "<na>", "null", "\\n"};
  return std::ranges::count(blanks, label) > 0;
}

void require_among(const Domain& domain, std::span<const std::string> labels) {
  for (const auto& [label, use] : domain.tally.labels) {
    if (std::ranges::count(labels, label) > 0) continue;
    throw InputError(
        "{}: the label {} is not among the known ones ({}); correct it, map it in {}.label_map, or "
        "list all labels in `labels` at the top of the config",
        use.first_seen, quote(label), fmt::join(labels, ", "), domain.key);
  }
}

std::vector<std::string> settle_labels(std::span<const Domain> domains,
                                       const config::Study& study) {
  const std::vector<std::string>& declared = study.labels;
  if (study.task.of_tags()) return settle_tags(domains, declared);

  std::set<std::string> labels;
  if (declared.empty()) {
    for (const Domain& domain : domains) {
      if (!study.task.of_label_sets()) refuse_ids(domain);
      refuse_stray_labels(domain);
      labels.merge(labels_of(domain));
    }
    require_one_scale(domains, labels);
    if (auto ordered = in_order_of_codes(domains)) return std::move(*ordered);
  } else {
    labels = ListedLabels(declared).all();
    for (const Domain& domain : domains) require_among(domain, in_order(labels));
  }
  return in_order(labels);
}

std::vector<std::string> spell_labels(std::span<const std::string> labels, const Domain& domain,
                                      const config::Domain& settings,
                                      std::span<const std::string> listed) {
  const ListedLabels speller(listed);
  std::map<std::string, std::string> spellings;
  for (const std::string& label : listed) spellings.try_emplace(speller.spell(label), trim(label));
  for (const auto& [from, to] : settings.label_map)
    spellings.try_emplace(speller.spell(to), trim(to));
  for (const auto& [label, use] : domain.tally.labels) {
    const auto usual =
        std::ranges::max_element(use.spellings, {}, [](const auto& way) { return way.second; });
    if (usual != use.spellings.end()) spellings.try_emplace(label, usual->first);
  }
  std::vector<std::string> spelled;
  spelled.reserve(labels.size());
  for (const std::string& label : labels)
    spelled.push_back(spellings.try_emplace(label, label).first->second);
  return spelled;
}

}  // namespace domsweep::data
