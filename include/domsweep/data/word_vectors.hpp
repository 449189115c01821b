#pragma once

#include <map>
#include <string>

#include "domsweep/core/files.hpp"
#include "domsweep/core/matrix.hpp"
#include "domsweep/core/tokens.hpp"

namespace domsweep::data {

struct WordVectors {
  std::vector<std::int64_t> ids;
  Matrix values;  ///< A row for each of those. It has its width even if it has no rows.
};

/// The `wanted` words' vectors from a GloVe, word2vec or fastText text file. Throws InputError.
WordVectors read_word_vectors(const fs::path& path,
                              const std::map<std::string, TokenId, std::less<>>& wanted);

}  // namespace domsweep::data
