#pragma once

#include "domsweep/text/tokenizer.hpp"

namespace domsweep::text {

/// In tokens. The length must exceed the other two and the special tokens together.
struct WindowSizes {
  std::size_t length = 0;
  std::size_t question = 0;  ///< At most.
  std::size_t overlap = 0;
};

/// A question, and a stretch of its passage.
struct Window {
  std::vector<TokenId> tokens;
  std::size_t passage_start = 0;  ///< Where the stretch is in `tokens`.
  std::size_t first_piece = 0;    ///< Where it is among the passage's pieces.

  std::size_t piece_count() const { return tokens.size() - passage_start - 1; }
};

/// At least one, and enough to cover the passage.
std::vector<Window> make_windows(std::span<const TokenId> question,
                                 std::span<const TokenId> passage, const Marks& marks,
                                 const WindowSizes& sizes);

}  // namespace domsweep::text
