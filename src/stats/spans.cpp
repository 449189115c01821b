#include "domsweep/stats/spans.hpp"

#include <algorithm>
#include <iterator>

namespace domsweep::stats {
namespace {

struct Entity {
  std::size_t first;
  std::size_t last;
  std::string_view type;

  auto operator<=>(const Entity&) const = default;
};

std::vector<Entity> entities_in(Classes tags, std::span<const std::size_t> lengths,
                                std::span<const std::string> names) {
  std::vector<Entity> entities;
  std::size_t word = 0;
  for (const std::size_t length : lengths) {
    std::string_view open;
    for (const std::size_t end = word + length; word < end; ++word) {
      const std::string& tag = names[tags[word]];
      const std::string_view type = entity_type(tag);
      if (!type.empty() && (type != open || tag.starts_with("B-")))
        entities.push_back({word, word, type});
      if (!type.empty()) entities.back().last = word;
      open = type;
    }
  }
  return entities;
}

}  // namespace

std::string_view entity_type(std::string_view tag) {
  if (tag == "O") return {};
  return tag.substr(tag.starts_with("B-") || tag.starts_with("I-") ? 2 : 0);
}

double span_f1(Classes truth, Classes predicted, std::span<const std::size_t> lengths,
               std::span<const std::string> names) {
  const std::vector<Entity> real = entities_in(truth, lengths, names);
  const std::vector<Entity> claimed = entities_in(predicted, lengths, names);
  std::vector<Entity> right;
  std::ranges::set_intersection(real, claimed, std::back_inserter(right));
  return right.empty() ? 0
                       : 200 * static_cast<double>(right.size()) /
                             static_cast<double>(real.size() + claimed.size());
}

}  // namespace domsweep::stats
