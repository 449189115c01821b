#pragma once

#include <string_view>

namespace domsweep {

inline constexpr std::string_view multilingual_encoder =
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2";

/// Ends each message that refuses a model.
inline constexpr std::string_view model_advice =
    "Models that work include intfloat/e5-small-v2 for English, and "
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2 for other languages";

}  // namespace domsweep
