#include "rare_classes.hpp"

#include <algorithm>

namespace domsweep::acquire {

std::vector<RareClass> find_rare_classes(const Evidence& evidence) {
  const Matrix& probabilities = evidence.probe_probabilities;
  const std::size_t first_labelled = evidence.pool_size() + evidence.spare_embeddings.size();
  std::vector<RareClass> classes(probabilities.columns);
  std::vector<std::size_t> in_sample(probabilities.columns);
  for (std::size_t row = 0; !classes.empty() && row < probabilities.rows(); ++row) {
    const auto likeliest = std::ranges::max_element(probabilities.row(row));
    const std::size_t number = likeliest - probabilities.row(row).begin();
    if (row >= first_labelled) {
      ++classes[number].labels;
    } else if (std::ranges::binary_search(evidence.shortlisted, row)) {
      classes[number].rows.push_back(row);
      classes[number].probabilities.push_back(*likeliest);
    } else {
      ++in_sample[number];
    }
  }
  // Among many classes, each is a small share without being rare.
  const std::size_t rare_is_under_one_in = std::max<std::size_t>(200, 4 * classes.size());
  const std::size_t sampled = first_labelled - evidence.shortlisted.size();
  std::vector<RareClass> rare;
  for (std::size_t number = 0; number < classes.size(); ++number) {
    if (!classes[number].rows.empty() && in_sample[number] * rare_is_under_one_in < sampled)
      rare.push_back(std::move(classes[number]));
  }
  return rare;
}

}  // namespace domsweep::acquire
