#include "added_tokens.hpp"

#include <algorithm>

#include "characters.hpp"

namespace domsweep::text {
namespace {

/// As \w in a regular expression.
bool is_word_character(std::string_view utf8, std::size_t byte) {
  const UChar32 code = character_at(utf8, byte).code;
  return u_isUAlphabetic(code) != 0 || u_hasBinaryProperty(code, UCHAR_JOIN_CONTROL) != 0 ||
         (U_GET_GC_MASK(code) & (U_GC_M_MASK | U_GC_ND_MASK | U_GC_PC_MASK)) != 0;
}

bool stands_alone(std::string_view utf8, ByteRange part) {
  return (part.begin == 0 || !is_word_character(utf8, part.begin - 1)) &&
         (part.end == utf8.size() || !is_word_character(utf8, part.end));
}

ByteRange with_spaces(std::string_view utf8, ByteRange part, const AddedTokens::Token& token,
                      std::uint32_t earliest) {
  const auto is_space = [&](std::size_t byte) {
    return u_isUWhiteSpace(character_at(utf8, byte).code) != 0;
  };
  while (token.takes_spaces_before && part.begin > earliest && is_space(part.begin - 1))
    --part.begin;
  while (token.takes_spaces_after && part.end < utf8.size() && is_space(part.end)) ++part.end;
  return part;
}

}  // namespace

void AddedTokens::add(const std::string& text, Token token) {
  tokens_.try_emplace(text, token);
  lengths_[static_cast<unsigned char>(text.front())].insert(text.size());
}

std::optional<AddedTokens::Match> AddedTokens::find(std::string_view utf8,
                                                    std::uint32_t from) const {
  for (std::uint32_t at = from; at < utf8.size(); ++at) {
    const auto& lengths = lengths_[static_cast<unsigned char>(utf8[at])];
    if (lengths.empty()) continue;
    const auto length = std::ranges::find_if(lengths, [&](std::uint32_t bytes) {
      return bytes <= utf8.size() - at && tokens_.contains(utf8.substr(at, bytes));
    });
    if (length == lengths.end()) continue;
    const ByteRange own{at, at + *length};
    const Token& token = tokens_.find(own.of(utf8))->second;
    if (!token.is_whole_word || stands_alone(utf8, own))
      return Match{token.id, own, with_spaces(utf8, own, token, from)};
    at = own.end - 1;
  }
  return std::nullopt;
}

}  // namespace domsweep::text
