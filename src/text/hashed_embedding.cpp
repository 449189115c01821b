#include "domsweep/text/hashed_embedding.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include "domsweep/core/hash.hpp"
#include "domsweep/text/word_splitter.hpp"

namespace domsweep::text {

std::vector<std::uint64_t> hash_ngrams(std::string_view utf8) {
  std::vector<std::uint64_t> features;
  WordSplitter words(utf8, {});
  Digest previous;
  for (auto word = words.next(); !word.empty(); word = words.next()) {
    const Digest current = digest_bytes(word);
    if (!features.empty()) features.push_back(std::rotl(previous.high, 17) ^ current.high);
    features.push_back(current.low);
    previous = current;
  }
  return features;
}

std::vector<float> hashed_embedding(std::string_view utf8) {
  std::vector<std::uint64_t> features = hash_ngrams(utf8);
  // Each feature counts once, or "the" would outweigh the words that tell domains apart.
  std::ranges::sort(features);
  features.erase(std::ranges::unique(features).begin(), features.end());

  std::vector<float> vector(hashed_embedding_width);
  for (const std::uint64_t feature : features) {
    vector[feature % hashed_embedding_width] += (feature >> 63) == 0 ? 1 : -1;
  }
  const float length =
      std::sqrt(std::inner_product(vector.begin(), vector.end(), vector.begin(), 0.0F));
  for (float& value : vector) value /= std::max(length, 1.0F);
  return vector;
}

}  // namespace domsweep::text
