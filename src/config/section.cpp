#include "section.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <set>
#include <sstream>
#include <utility>

#include "domsweep/core/error.hpp"
#include "domsweep/core/wording.hpp"

namespace domsweep::config {
namespace {

std::string as_toml(const toml::node& node) {
  std::ostringstream text;
  text << toml::toml_formatter(node, toml::format_flags::allow_unicode_strings);
  return node.is_table() ? "a table" : text.str();
}

template <class T>
auto as_toml_value(const T& value) {
  if constexpr (std::is_same_v<T, std::size_t>) {
    return static_cast<std::int64_t>(value);
  } else {
    return value;
  }
}

}  // namespace

Section::Section(toml::table& table, std::string prefix, const std::vector<std::string>& known)
    : table_(table), prefix_(std::move(prefix)) {
  for (const std::string& key : keys()) {
    if (!known.empty() && std::ranges::find(known, key) == known.end()) {
      fail(key, "unknown key; " + suggest(key, known));
    }
  }
}

Section Section::section(const std::string& key, const std::vector<std::string>& known) {
  toml::node& node = table_.emplace<toml::table>(key).first->second;
  if (!node.is_table()) fail(key, fmt::format("found {}, expected a table", as_toml(node)));
  return {*node.as_table(), prefix_ + key + ".", known};
}

std::vector<std::string> Section::keys() const {
  std::vector<std::string> names;
  for (const auto& [key, node] : table_) names.emplace_back(key.str());
  return names;
}

void Section::fail(std::string_view key, std::string_view problem) const {
  const bool written = table_.contains(key) && find(key)->source().path;
  const toml::source_region& source = written ? find(key)->source() : table_.source();
  std::string place = source.path ? *source.path : "config";
  if (source.path && !place.starts_with("--set")) place += fmt::format(":{}", source.begin.line);
  throw InputError("{}: {}{}: {}", place, prefix_, key, problem);
}

template <class T>
T Section::convert(const std::string& key, const toml::node& node) const {
  constexpr std::int64_t largest = std::numeric_limits<std::uint32_t>::max();
  std::string expected;
  if constexpr (std::is_same_v<T, std::string>) {
    if (node.is_string()) return node.as_string()->get();
    expected = "text in quotes";
  } else if constexpr (std::is_same_v<T, bool>) {
    if (node.is_boolean()) return node.as_boolean()->get();
    expected = "true or false";
  } else if constexpr (std::is_same_v<T, double>) {
    const double number = node.value_or(std::nan(""));
    if (node.is_number() && std::isfinite(number)) return number;
    expected = "a number";
  } else {
    const auto number = node.value_or<std::int64_t>(-1);
    if (node.is_number() && number >= 0 && number <= largest) return number;
    expected = "a whole number from 0 to " + with_commas(largest);
  }
  fail(key, fmt::format("found {}, expected {}", as_toml(node), expected));
}

template <class T>
std::optional<T> Section::optional(const std::string& key) const {
  if (!table_.contains(key)) return std::nullopt;
  return convert<T>(key, *find(key));
}

template <class T>
T Section::value(const std::string& key, const T& fallback) {
  return convert<T>(key, table_.insert(key, as_toml_value(fallback)).first->second);
}

std::vector<const toml::node*> Section::elements(const std::string& key) const {
  const toml::node* node = find(key);
  if (node == nullptr) return {};
  if (!node->is_array()) return {node};
  std::vector<const toml::node*> nodes;
  for (const toml::node& element : *node->as_array()) nodes.push_back(&element);
  return nodes;
}

template <class T>
std::vector<T> Section::list(const std::string& key, const std::vector<T>& fallback) {
  toml::array defaults;
  for (const T& each : fallback) defaults.push_back(as_toml_value(each));
  table_.insert(key, std::move(defaults));

  std::vector<T> values;
  std::set<T> seen;
  for (const toml::node* node : elements(key)) {
    values.push_back(convert<T>(key, *node));
    if (!seen.insert(values.back()).second) fail(key, as_toml(*node) + " is listed twice");
  }
  if (values.empty()) fail(key, "needs at least one value");
  return values;
}

void Section::require_among(const std::string& key, const std::string& found,
                            const std::vector<std::string>& known) const {
  if (std::ranges::count(known, found) == 0)
    fail(key, fmt::format("found {}; {}", quote(found), suggest(found, known)));
}

std::size_t Section::at_most(const std::string& key, std::size_t fallback, std::size_t limit) {
  const std::size_t number = value(key, fallback);
  if (number > limit)
    fail(key, fmt::format("found {}, and the limit is {}", number, with_commas(limit)));
  return number;
}

double Section::share(const std::string& key, double fallback) {
  const double number = value(key, fallback);
  if (number >= 0 && number < 1) return number;
  fail(key, fmt::format("found {}, expected 0 to below 1", number));
}

std::size_t Section::positive(const std::string& key, std::size_t fallback) {
  const std::size_t number = value(key, fallback);
  if (number == 0) fail(key, "found 0, expected 1 or more");
  return number;
}

template <class T>
std::vector<T> Section::positives(const std::string& key, const std::vector<T>& fallback) {
  std::vector<T> numbers = list(key, fallback);
  const T least = std::ranges::min(numbers);
  if (least <= 0) fail(key, fmt::format("found {}, expected a number above 0", least));
  return numbers;
}

std::string Section::choice(const std::string& key, const std::vector<std::string>& known) {
  value(key, known.front());
  return choices(key, known, {}).front();
}

std::vector<std::string> Section::choices(const std::string& key,
                                          const std::vector<std::string>& known,
                                          const std::vector<std::string>& fallback) {
  std::vector<std::string> chosen = list(key, fallback);
  for (const std::string& name : chosen) require_among(key, name, known);
  return chosen;
}

std::vector<std::string> Section::scalars(const std::string& key) const {
  std::vector<std::string> texts;
  for (const toml::node* node : elements(key)) {
    const bool plain = node->is_number() || node->is_boolean();
    texts.push_back(plain ? as_toml(*node) : convert<std::string>(key, *node));
  }
  return texts;
}

template std::optional<std::string> Section::optional(const std::string&) const;
template std::optional<std::size_t> Section::optional(const std::string&) const;
template std::optional<double> Section::optional(const std::string&) const;
template std::string Section::value(const std::string&, const std::string&);
template bool Section::value(const std::string&, const bool&);
template double Section::value(const std::string&, const double&);
template std::size_t Section::value(const std::string&, const std::size_t&);
template std::vector<std::string> Section::list(const std::string&,
                                                const std::vector<std::string>&);
template std::vector<std::size_t> Section::list(const std::string&,
                                                const std::vector<std::size_t>&);
template std::vector<std::size_t> Section::positives(const std::string&,
                                                     const std::vector<std::size_t>&);
template std::vector<double> Section::positives(const std::string&, const std::vector<double>&);

}  // namespace domsweep::config
