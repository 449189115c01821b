#pragma once

#include <array>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>

#include "domsweep/core/tokens.hpp"

namespace domsweep::text {

/// Tokens that are cut out of a text before it is split into words.
class AddedTokens {
 public:
  struct Token {
    TokenId id = 0;
    bool takes_spaces_before = false;
    bool takes_spaces_after = false;
    bool is_whole_word = false;
  };

  struct Match {
    TokenId id;
    ByteRange own;
    ByteRange taken;  ///< With any spaces.
  };

  /// `text` is not empty.
  void add(const std::string& text, Token token);
  bool empty() const { return tokens_.empty(); }

  /// The first one from this byte on, and the longest that starts there.
  std::optional<Match> find(std::string_view utf8, std::uint32_t from) const;

 private:
  std::map<std::string, Token, std::less<>> tokens_;
  std::array<std::set<std::uint32_t, std::greater<>>, 256> lengths_;  ///< By first byte.
};

}  // namespace domsweep::text
