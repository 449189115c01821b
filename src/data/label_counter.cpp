#include "label_counter.hpp"

#include <algorithm>

#include "domsweep/core/error.hpp"
#include "domsweep/core/wording.hpp"
#include "domsweep/data/folding.hpp"
#include "domsweep/data/labels.hpp"
#include "tags.hpp"

namespace domsweep::data {

LabelCounter::LabelCounter(const config::Domain& settings, Tally& tally)
    : settings_(settings), tally_(tally) {
  for (const auto& [from, to] : settings.label_map) {
    const std::string mapped = settings.of_tags() ? to : canonical_label(to);
    if (label_map_.emplace(canonical_label(from), mapped).first->second != mapped) {
      throw InputError("{}.label_map maps {} in two ways", settings_.key(), quote(from));
    }
  }
}

std::string LabelCounter::count(const fs::path& file, const RawRow& raw) {
  return settings_.of_tags() ? count_tags(file, raw) : count_label(file, raw);
}

std::string LabelCounter::count_label(const fs::path& file, const RawRow& raw) {
  std::string written = canonical_label(raw.label);
  if (written.empty()) {
    ++tally_.no_label;
    return written;
  }
  if (!label_map_.empty() && !label_map_.contains(written)) {
    throw InputError(
        "{}:{}: the label {} is not in {}.label_map; map it to a label, or to "
        "\"\" to leave such rows out",
        file.string(), raw.line, quote(written), settings_.key());
  }
  const std::string& label = label_map_.empty() ? written : label_map_.at(written);
  if (label.empty()) {
    ++tally_.mapped_out;
    return label;
  }
  if (label != written) ++tally_.relabelled;
  count_use(label, file, raw.line);
  return label;
}

void LabelCounter::count_use(const std::string& label, const fs::path& file, std::size_t line) {
  Tally::LabelUse& use = tally_.labels[label];
  if (use.rows++ == 0) use.first_seen = fmt::format("{}:{}", file.string(), line);
  if (tally_.labels.size() <= max_labels) return;
  throw InputError("{}: over {} different labels; is {}.label the right column?", use.first_seen,
                   with_commas(max_labels), settings_.key());
}

/// Tags that label_map does not name stay as they are.
std::string LabelCounter::count_tags(const fs::path& file, const RawRow& raw) {
  if (trim(raw.label).empty()) {
    ++tally_.no_label;
    return {};
  }
  const std::vector<std::string> written =
      read_tags(raw.label, raw.text, fmt::format("{}:{}", file.string(), raw.line));
  std::vector<std::string> tags = written;
  for (std::string& tag : tags) {
    const auto mapped =
        label_map_.empty() ? label_map_.end() : label_map_.find(canonical_label(tag));
    if (mapped != label_map_.end()) tag = mapped->second;
  }
  if (std::ranges::count(tags, "") > 0) {
    ++tally_.mapped_out;
    return {};
  }
  if (tags != written) ++tally_.relabelled;

  const std::vector<std::string> in_any_scheme = tags;
  convert_to_bio(tags);
  if (tags != in_any_scheme) ++tally_.converted;
  std::string label;
  for (const std::string& tag : tags) append_word(label, tag);
  for (const std::string_view tag : words_in(label)) count_use(std::string(tag), file, raw.line);
  return label;
}

}  // namespace domsweep::data
