#pragma once

#include "domsweep/core/json.hpp"

/// The files that came before tokenizer.json. Each gives one that has the vocabulary, and none of
/// what a tokenizer's class decides.
namespace domsweep::text {

Json wordpiece_from(const fs::path& vocab_txt);
Json byte_bpe_from(const fs::path& vocab_json, const fs::path& merges_txt);

}  // namespace domsweep::text
