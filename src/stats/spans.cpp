#include "domsweep/stats/spans.hpp"

#include <algorithm>
#include <iterator>

namespace domsweep::stats {
namespace {

std::vector<Entity> entities_of_all(Classes tags, std::span<const std::size_t> lengths,
                                    std::span<const std::string> names) {
  std::vector<std::string_view> spelled;
  for (std::size_t word = 0; const std::size_t length : lengths) {
    for (const std::size_t end = word + length; word < end; ++word)
      spelled.emplace_back(names[tags[word]]);
    spelled.emplace_back("O");  // No entity goes on into the next sentence.
  }
  return entities_in(spelled);
}

}  // namespace

std::vector<Entity> entities_in(std::span<const std::string_view> tags) {
  std::vector<Entity> entities;
  std::string_view open;
  for (std::size_t word = 0; word < tags.size(); ++word) {
    const std::string_view type = entity_type(tags[word]);
    if (!type.empty() && (type != open || tags[word].starts_with("B-")))
      entities.push_back({word, word, type});
    if (!type.empty()) entities.back().last = word;
    open = type;
  }
  return entities;
}

std::string_view entity_type(std::string_view tag) {
  if (tag == "O") return {};
  return tag.substr(tag.starts_with("B-") || tag.starts_with("I-") ? 2 : 0);
}

double span_f1(Classes truth, Classes predicted, std::span<const std::size_t> lengths,
               std::span<const std::string> names) {
  const std::vector<Entity> real = entities_of_all(truth, lengths, names);
  const std::vector<Entity> claimed = entities_of_all(predicted, lengths, names);
  std::vector<Entity> right;
  std::ranges::set_intersection(real, claimed, std::back_inserter(right));
  return right.empty() ? 0
                       : 200 * static_cast<double>(right.size()) /
                             static_cast<double>(real.size() + claimed.size());
}

}  // namespace domsweep::stats
