#pragma once

#include <algorithm>
#include <functional>

#include "domsweep/acquire/method.hpp"
#include "domsweep/config/method_names.hpp"
#include "domsweep/config/study.hpp"

/// A config's methods may be combined from those of the table.
namespace domsweep::jobs {

inline bool any_needs(std::span<const std::string> names, const auto& test) {
  return std::ranges::any_of(names, [&](const std::string& name) {
    return std::ranges::any_of(config::split_method(name), [&](const std::string& part) {
      return std::invoke(test, acquire::method_named(part).needs);
    });
  });
}

inline bool needs_sentence_model(std::span<const std::string> names) {
  return any_needs(names, [](const acquire::Needs& needs) {
    return acquire::is_sentence_embedding(needs.embedding);
  });
}

inline std::string family_of(const std::string& name) {
  return config::split_method(name).front() != name ? "combined"
                                                    : acquire::method_named(name).family;
}

}  // namespace domsweep::jobs
