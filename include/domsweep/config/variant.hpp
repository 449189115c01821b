#pragma once

#include <cstdint>
#include <string>
#include <variant>
#include <vector>

namespace domsweep::config {

/// Where a study stands on its axes: the keys that a list of values turns into several studies.
struct Variant {
  struct Axis {
    std::string column;  ///< In tables.
    std::variant<std::string, std::int64_t> value;
    bool is_listed = false;
  };

  bool is_listed() const;

  /// "model builtin:tiny, split_seed 1", of the listed axes.
  std::string title() const;

  std::vector<Axis> axes;
  std::string config;  ///< As TOML, with its overrides and its lists.
};

}  // namespace domsweep::config
