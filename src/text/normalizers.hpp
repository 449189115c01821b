#pragma once

#include <functional>

#include "domsweep/core/json.hpp"
#include "domsweep/text/word_splitter.hpp"

namespace domsweep::text {

using Normalizer = std::function<NormalizedText(std::string_view utf8)>;

/// From tokenizer.json's: BERT's, NFC, or SentencePiece's table. Empty for any other.
Normalizer make_normalizer(const Json& normalizer);

/// Empty unless it is BERT's.
std::optional<Normalization> normalization_in(const Json& normalizer);

}  // namespace domsweep::text
