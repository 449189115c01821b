#include "label_counter.hpp"

#include <algorithm>
#include <ranges>

#include "cell_values.hpp"
#include "domsweep/core/error.hpp"
#include "domsweep/core/wording.hpp"
#include "domsweep/data/folding.hpp"
#include "domsweep/data/labels.hpp"
#include "label_sets.hpp"
#include "tags.hpp"

namespace domsweep::data {
namespace {

/// Commas and semicolons also occur within a label, so then every part must be one.
bool joins_labels(std::string_view written, const std::set<std::string>& known) {
  for (const char sign : std::string_view("#|,;")) {
    std::size_t parts = 0;
    std::size_t labels = 0;
    for (const auto part : std::views::split(written, sign)) {
      const std::string label = fold({part.begin(), part.end()});
      parts += label.empty() ? 0 : 1;
      labels += known.count(label);
    }
    if (parts > 1 && (labels == parts || (labels > 0 && (sign == '#' || sign == '|')))) return true;
  }
  return false;
}

}  // namespace

LabelCounter::LabelCounter(const config::Domain& settings, std::span<const std::string> listed,
                           std::span<const std::string> known, Tally& tally)
    : settings_(settings), tally_(tally), listed_(listed), known_(known) {
  for (const auto& [from, to] : settings.label_map) {
    const std::string mapped = settings.of_tags() ? to : listed_.spell(to);
    const std::string key = settings.of_tags() ? canonical_label(from) : listed_.spell(from);
    if (label_map_.emplace(key, mapped).first->second != mapped) {
      throw InputError("{}.label_map maps {} in two ways", settings_.key(), quote(from));
    }
    map_covers_all_ |= !mapped.empty() && settings.labels != config::Labels::returned;
  }
}

std::string LabelCounter::count(const fs::path& file, const RawRow& raw) {
  if (raw.verdict != Verdict::accepted) {
    ++(raw.verdict == Verdict::rejected ? tally_.rejected : tally_.ignored);
    return {};
  }
  if (settings_.task.of_label_sets()) return count_label_set(file, raw);
  return settings_.of_tags() ? count_tags(file, raw) : count_label(file, raw);
}

bool LabelCounter::is_declared(const std::string& label) const {
  return label_map_.contains(label) || listed_.all().contains(label);
}

std::string LabelCounter::count_label(const fs::path& file, const RawRow& raw) {
  std::string written = listed_.spell(raw.label);
  if (written.empty()) {
    ++tally_.no_label;
    return written;
  }
  if (raw.has_several_labels && !is_declared(written)) {
    if (lists_.rows++ > 0) return {};
    lists_.first_seen = fmt::format("{}:{}", file.string(), raw.line);
    lists_.spellings.emplace(raw.label, 1);
    return {};
  }
  // A config may know named classes by their numbers.
  const std::string code(raw.label_code);
  const bool by_code = !code.empty() && !label_map_.contains(written) &&
                       (map_covers_all_ || !is_declared(written)) && is_declared(code);
  if (by_code) written = code;

  const auto mapped = label_map_.find(written);
  if (map_covers_all_ && mapped == label_map_.end()) {
    throw InputError(
        "{}:{}: the label {} is not in {}.label_map; map it to a label, or to "
        "\"\" to leave such rows out",
        file.string(), raw.line, quote(written), settings_.key());
  }
  const std::string& label = mapped == label_map_.end() ? written : mapped->second;
  if (label.empty()) {
    ++tally_.mapped_out;
    return label;
  }
  Tally::LabelUse& use = count_use(label, file, raw.line);
  if (label != written) {
    ++tally_.relabelled;
  } else if (!by_code) {
    ++use.spellings[std::string(label_as_written(raw.label))];
    if (!code.empty() && !map_covers_all_) use.code = static_cast<std::size_t>(*label_number(code));
  }
  return label;
}

std::vector<std::string> LabelCounter::labels_written_in(const fs::path& file, const RawRow& raw) {
  const std::string whole = listed_.spell(raw.label);
  if (is_declared(whole) || std::ranges::count(known_, whole) > 0) return {std::string(raw.label)};
  if (whole == "none") return {};
  const std::string where = fmt::format("{}:{}", file.string(), raw.line);
  if (whole.starts_with('[') || whole.starts_with('{')) {
    const auto listed =
        structure_in(raw.label) ? labels_in({.text = std::string(raw.label)}) : std::nullopt;
    if (!listed)
      throw InputError("{}: found {}, expected a list of labels", where, quote(raw.label));
    return *listed;
  }
  std::vector<std::string> parts = split_labels(trim(raw.label));
  constexpr std::size_t most_remembered = 100'000;
  if (parts.size() > 1 && split_cells_.size() < most_remembered)
    split_cells_.try_emplace(whole, where);
  return parts;
}

/// A label that label_map maps to "" is dropped, but its row is kept.
std::string LabelCounter::count_label_set(const fs::path& file, const RawRow& raw) {
  if (trim(raw.label).empty()) {
    ++tally_.no_label;
    return {};
  }
  std::set<std::string> labels;
  bool is_relabelled = false;
  for (const std::string& written : labels_written_in(file, raw)) {
    const std::string spelled = listed_.spell(written);
    const std::string label = label_map_.contains(spelled) ? label_map_.at(spelled) : spelled;
    is_relabelled |= label != spelled;
    if (label.empty() || !labels.insert(label).second) continue;
    Tally::LabelUse& use = count_use(label, file, raw.line);
    if (label == spelled) ++use.spellings[std::string(label_as_written(written))];
  }
  tally_.relabelled += is_relabelled ? 1 : 0;
  tally_.empty_label_sets += labels.empty() ? 1 : 0;
  return as_label_list(std::vector(labels.begin(), labels.end()));
}

void LabelCounter::refuse_several_labels() const {
  for (const auto& [whole, where] : split_cells_) {
    if (!tally_.labels.contains(whole)) continue;
    throw InputError(
        "{}: {} could be several labels, but is one at {}; list all labels in `labels` at the top "
        "of the config",
        where, quote(whole), tally_.labels.at(whole).first_seen);
  }
  if (settings_.task.of_label_sets()) return;
  std::set<std::string> known = listed_.all();
  for (const auto& [label, use] : tally_.labels) {
    for (const auto& [written, rows] : use.spellings) known.insert(fold(written));
  }
  Tally::LabelUse several = lists_;
  for (const auto& [label, use] : tally_.labels) {
    for (const auto& [written, rows] : use.spellings) {
      if (is_declared(label) || !joins_labels(written, known)) continue;
      if (several.rows == 0) several = {.first_seen = use.first_seen, .spellings = {{written, 1}}};
      several.rows += rows;
    }
  }
  if (several.rows == 0) return;
  throw InputError(
      "{}: {} {} two or more labels, such as {}, and a text can have only one. Set task = "
      "\"multilabel\", or leave one in each. "
      "If that is a single label, list all labels in `labels` at the top of the config",
      several.first_seen, count_of(several.rows, "row"), several.rows == 1 ? "has" : "have",
      quote(several.spellings.begin()->first));
}

Tally::LabelUse& LabelCounter::count_use(const std::string& label, const fs::path& file,
                                         std::size_t line) {
  Tally::LabelUse& use = tally_.labels[label];
  if (use.rows++ == 0) use.first_seen = fmt::format("{}:{}", file.string(), line);
  if (tally_.labels.size() <= max_labels) return use;
  throw InputError("{}: over {} different labels; is {}.label the right column?", use.first_seen,
                   with_commas(max_labels), settings_.key());
}

void LabelCounter::take_back(const std::string& label) {
  const std::vector<std::string> labels =
      settings_.task.of_label_sets() ? labels_of_list(label) : std::vector{label};
  for (const std::string_view each :
       settings_.of_tags() ? words_in(label)
                           : std::vector<std::string_view>(labels.begin(), labels.end())) {
    const auto use = tally_.labels.find(std::string(each));
    if (use != tally_.labels.end() && --use->second.rows == 0) tally_.labels.erase(use);
  }
}

std::optional<std::vector<std::string>> LabelCounter::read_or_count_odd(const fs::path& file,
                                                                        const RawRow& raw) {
  const std::string where = fmt::format("{}:{}", file.string(), raw.line);
  if (!holds_spans(raw.label)) return read_tags(raw.label, raw.text, where);
  try {
    return read_spans(raw.label, raw.text, known_, where);
  } catch (const InputError& error) {
    if (tally_.odd_spans++ == 0) tally_.first_odd_span = error.what();
    return std::nullopt;
  }
}

/// Tags that label_map does not name stay as they are.
std::string LabelCounter::count_tags(const fs::path& file, const RawRow& raw) {
  if (trim(raw.label).empty()) {
    ++tally_.no_label;
    return {};
  }
  const std::optional<std::vector<std::string>> written = read_or_count_odd(file, raw);
  if (!written) return {};
  std::vector<std::string> tags = *written;
  for (std::string& tag : tags) {
    const auto mapped =
        label_map_.empty() ? label_map_.end() : label_map_.find(canonical_label(tag));
    if (mapped != label_map_.end()) tag = mapped->second;
  }
  if (std::ranges::count(tags, "") > 0) {
    ++tally_.mapped_out;
    return {};
  }
  if (tags != *written) ++tally_.relabelled;

  const std::vector<std::string> in_any_scheme = tags;
  convert_to_bio(tags);
  if (tags != in_any_scheme) ++tally_.converted;
  std::string label;
  for (const std::string& tag : tags) append_word(label, tag);
  for (const std::string_view tag : words_in(label)) count_use(std::string(tag), file, raw.line);
  return label;
}

}  // namespace domsweep::data
