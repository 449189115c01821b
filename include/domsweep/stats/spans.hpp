#pragma once

#include <span>
#include <string>
#include <vector>

#include "domsweep/stats/metrics.hpp"

namespace domsweep::stats {

struct Entity {
  std::size_t first;
  std::size_t last;
  std::string_view type;

  auto operator<=>(const Entity&) const = default;
};

/// As conlleval counts them: one starts at a B- tag, or wherever the type changes.
std::vector<Entity> entities_in(std::span<const std::string_view> tags);

/// F1 in percent over whole entities. The tags are numbers into `names`, of sentences that lie end
/// to end.
double span_f1(Classes truth, Classes predicted, std::span<const std::size_t> lengths,
               std::span<const std::string> names);

/// "PER" for B-PER, I-PER and PER. Empty for O.
std::string_view entity_type(std::string_view tag);

inline bool opens_entity(std::string_view tag) { return tag != "O" && !tag.starts_with("I-"); }

}  // namespace domsweep::stats
