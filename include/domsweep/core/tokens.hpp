#pragma once

#include <cstdint>
#include <span>

namespace domsweep {

using TokenId = std::int32_t;

/// One tokenized text, special tokens included.
using Tokens = std::span<const TokenId>;

}  // namespace domsweep
