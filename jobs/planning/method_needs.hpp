#pragma once

#include <algorithm>
#include <functional>

#include "domsweep/acquire/method.hpp"
#include "domsweep/config/study.hpp"

/// A config's methods may be combined from those of the table.
namespace domsweep::jobs {

using MethodList = std::span<const config::MethodExpression>;

inline bool any_needs(MethodList methods, const auto& test) {
  return std::ranges::any_of(methods, [&](const config::MethodExpression& method) {
    return std::ranges::any_of(method.leaves(), [&](const std::string& leaf) {
      return std::invoke(test, acquire::method_named(leaf).needs);
    });
  });
}

/// Whether a linear probe on the sentence embeddings stands in for all that the method would
/// fine-tune.
inline bool is_served_by_probe(const config::Study& study, const acquire::Needs& needs) {
  return study.select.by_probe && needs.any_model() && !needs.dropout() && !needs.child_scores &&
         needs.embedding != acquire::Embedding::task;
}

inline bool needs_sentence_model(const config::Study& study, MethodList methods) {
  return any_needs(methods, [&](const acquire::Needs& needs) {
    return acquire::is_sentence_embedding(needs.embedding) || is_served_by_probe(study, needs);
  });
}

inline std::string family_of(const config::MethodExpression& method) {
  if (method.is_imported) return "imported";
  return method.parts.empty() ? acquire::method_named(method.name).family : "combined";
}

}  // namespace domsweep::jobs
