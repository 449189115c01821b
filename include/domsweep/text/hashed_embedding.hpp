#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

namespace domsweep::text {

inline constexpr std::size_t hashed_embedding_width = 512;

/// A hash for each unigram and bigram of the lower-cased words.
std::vector<std::uint64_t> hash_ngrams(std::string_view utf8);

/// The text's distinct words and word pairs, hashed with signs into a vector of unit length.
std::vector<float> hashed_embedding(std::string_view utf8);

}  // namespace domsweep::text
