#pragma once

#include <toml++/toml.h>

#include <algorithm>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "domsweep/core/error.hpp"

namespace domsweep::config {

/// One table of the config. Its errors name the file, line and key. Each default that is used is
/// written into the table, which thus ends up as the resolved config.
class Section {
 public:
  /// Refuses any key that is not `known`, unless that is empty.
  Section(toml::table& table, std::string prefix, const std::vector<std::string>& known);

  Section section(const std::string& key, const std::vector<std::string>& known);
  std::vector<std::string> keys() const;
  const toml::node* find(std::string_view key) const { return table_.get(key); }

  /// T is std::string, std::size_t, double or bool.
  template <class T>
  std::optional<T> optional(const std::string& key) const;
  template <class T>
  T value(const std::string& key, const T& fallback);

  /// A single value counts as a list of one. The list is never empty, and repeats nothing.
  template <class T>
  std::vector<T> list(const std::string& key, const std::vector<T>& fallback);

  std::size_t at_most(const std::string& key, std::size_t fallback, std::size_t limit);

  /// From 0 to below 1.
  double share(const std::string& key, double fallback);

  /// As `value` and `list`, but above zero.
  std::size_t positive(const std::string& key, std::size_t fallback);
  template <class T>
  std::vector<T> positives(const std::string& key, const std::vector<T>& fallback);

  /// As `value` and `list`, but among the `known`. The first of those is `choice`'s default.
  std::string choice(const std::string& key, const std::vector<std::string>& known);
  std::vector<std::string> choices(const std::string& key, const std::vector<std::string>& known,
                                   const std::vector<std::string>& fallback);

  /// Strings, numbers and booleans, all as text.
  std::vector<std::string> scalars(const std::string& key) const;

  void require_among(const std::string& key, const std::string& found,
                     const std::vector<std::string>& known) const;

  [[noreturn]] void fail(std::string_view key, std::string_view problem) const;

 private:
  template <class T>
  T convert(const std::string& key, const toml::node& node) const;
  std::vector<const toml::node*> elements(const std::string& key) const;

  toml::table& table_;
  std::string prefix_;
};

template <class T>
std::vector<T> sorted(std::vector<T> values) {
  std::ranges::sort(values);
  return values;
}

}  // namespace domsweep::config
