#pragma once

#include "domsweep/text/tokenizer.hpp"

namespace domsweep::text {

/// Gives the same tokens, and remembers them, since trial after trial meets the same rows. Once it
/// holds `most_bytes` it starts afresh. Threads may share it.
std::unique_ptr<Tokenizer> with_cache(std::unique_ptr<Tokenizer> tokenizer,
                                      std::size_t most_bytes = 256 << 20);

}  // namespace domsweep::text
