// Methods that only say how many rows each source gives.

#include <algorithm>
#include <limits>

#include "domsweep/acquire/method.hpp"
#include "domsweep/core/random.hpp"

namespace domsweep::acquire {

/// The score of its source's child model.
Scores source_score(const Evidence& evidence) {
  // Sources that tie are still taken one after another.
  const auto tie_order = Random("sources", evidence.seed).permutation(evidence.source_sizes.size());
  Scores scores;
  for (std::size_t source = 0; source < tie_order.size(); ++source) {
    const std::size_t rows = evidence.source_sizes[source];
    scores.main.insert(scores.main.end(), rows, static_cast<float>(evidence.child_scores[source]));
    scores.on_ties.insert(scores.on_ties.end(), rows, static_cast<float>(tie_order[source]));
  }
  return scores;
}

/// A source's rows come at even intervals of one over its share. Every prefix then keeps the
/// shares, and those of a source that runs out pass to the others.
Scores turn_by_share(const Evidence& evidence) {
  Scores scores;
  for (std::size_t source = 0; source < evidence.source_sizes.size(); ++source) {
    const double share = evidence.shares[source];
    for (const std::size_t turn :
         Random("turns", evidence.seed, source).permutation(evidence.source_sizes[source])) {
      scores.main.push_back(share > 0
                                ? static_cast<float>((static_cast<double>(turn) + 0.5) / share)
                                : std::numeric_limits<float>::infinity());
    }
  }
  return scores;
}

/// The same, with shares by how near each source's child comes to the target model.
Scores turn_by_child_score(const Evidence& evidence) {
  const double one_example = 100.0 / static_cast<double>(evidence.dev_size);
  Evidence smoothed{.source_sizes = evidence.source_sizes, .seed = evidence.seed};
  for (const double child : evidence.child_scores)
    smoothed.shares.push_back(child / std::max(evidence.own_score - child, one_example));
  return turn_by_share(smoothed);
}

}  // namespace domsweep::acquire
