#include "domsweep/data/labels.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <limits>
#include <set>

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

std::string canonical_label(std::string_view written) {
  constexpr std::string_view fasttext_prefix = "__label__";
  constexpr std::string_view parse_prefix = "[in:";
  std::string label = fold(written);
  if (label.starts_with(fasttext_prefix)) label.erase(0, fasttext_prefix.size());

  if (label.starts_with(parse_prefix))
    label = label.substr(0, label.find(' ')).substr(parse_prefix.size());

  std::string decimal = label;
  const std::size_t comma = label.find(',');
  if (comma != std::string::npos && label.size() - comma <= 3) decimal[comma] = '.';
  const std::optional<double> number = label_number(decimal);
  return number ? fmt::to_string(*number) : label;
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
  if (study.task == config::tagging_task) return settle_tags(domains, declared);

  std::set<std::string> labels;
  if (declared.empty()) {
    for (const Domain& domain : domains) {
      refuse_ids(domain);
      refuse_stray_labels(domain);
      labels.merge(labels_of(domain));
    }
    require_one_scale(domains, labels);
  } else {
    for (const std::string& label : declared) labels.insert(canonical_label(label));
    for (const Domain& domain : domains) require_among(domain, in_order(labels));
  }
  return in_order(labels);
}

}  // namespace domsweep::data
