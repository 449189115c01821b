#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace domsweep::config {

/// Input or output distribution matching: "idmr", or a kind of "odmr".
struct Wrapper {
  std::string name;

  bool matches_labels() const { return name.starts_with("odmr"); }
  bool sees_test_labels() const { return name.starts_with("odmr-test"); }
  bool sees_pool_labels() const { return name.ends_with("-true"); }
};

/// A method of the table, or one made from others. "A+B" fuses, "A/B" allocates by A and ranks by
/// B, and "idmr:A" wraps. Each binds less tightly than the one before.
struct MethodExpression {
  static constexpr char allocation_sign = '/';
  static constexpr char fusion_sign = '+';

  static MethodExpression parse(const std::string& text);

  /// The methods of the table that it is made from.
  std::vector<std::string> leaves() const;
  MethodExpression with_leaves(const std::function<std::string(const std::string&)>& change) const;

  std::string name;
  std::optional<Wrapper> wrapper;       ///< Around its one part.
  char sign = 0;                        ///< Between its parts, if there are several.
  std::vector<MethodExpression> parts;  ///< Empty for a method of the table.
  bool is_imported = false;             ///< It is one of the config's [rankings].
};

using Methods = std::vector<MethodExpression>;

std::vector<std::string> names_of(const Methods& methods);

}  // namespace domsweep::config
