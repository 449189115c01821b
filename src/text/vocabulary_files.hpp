#pragma once

#include "domsweep/core/json.hpp"

/// The files that came before tokenizer.json. Each function returns a tokenizer.json with only the
/// vocabulary. The tokenizer's class decides the rest.
namespace domsweep::text {

Json wordpiece_from(const fs::path& vocab_txt);
Json byte_bpe_from(const fs::path& vocab_json, const fs::path& merges_txt);

}  // namespace domsweep::text
