#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace domsweep::config {

/// In the name of a method, "A/B" allocates by A and ranks by B, and "A+B" fuses. The first binds
/// less tightly.
inline constexpr char allocation_sign = '/';
inline constexpr char fusion_sign = '+';

std::vector<std::string> split_method(const std::string& name, std::string_view signs = "/+");

/// "idmr:A" and the kinds of "odmr:A" wrap any method, or any combination.
struct Wrapped {
  std::string wrapper;  ///< May be empty.
  std::string inner;

  bool matches_labels() const { return wrapper.starts_with("odmr"); }
  bool sees_test_labels() const { return wrapper.starts_with("odmr-test"); }
  bool sees_pool_labels() const { return wrapper.ends_with("-true"); }
};

Wrapped unwrap_method(const std::string& name);

}  // namespace domsweep::config
