#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

namespace domsweep::text {

inline constexpr std::size_t hashed_embedding_width = 512;

/// The text's distinct words and word pairs, hashed with signs into a vector of unit length.
std::vector<float> hashed_embedding(std::string_view utf8);

}  // namespace domsweep::text
