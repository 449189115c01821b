#include <unicode/unistr.h>

#include <functional>
#include <queue>
#include <unordered_map>
#include <utility>

#include "characters.hpp"
#include "file_tokenizer.hpp"
#include "word_cache.hpp"

namespace domsweep::text {
namespace {

enum class Kind : unsigned char { space, letter, number, other };

Kind kind_of(UChar32 code) {
  constexpr std::uint8_t reference_unicode_version = 16;
  if (u_isUWhiteSpace(code) != 0) return Kind::space;
  UVersionInfo age{};
  if (code >= 0x80) u_charAge(code, age);
  const std::uint32_t category = age[0] <= reference_unicode_version ? U_GET_GC_MASK(code) : 0;
  if ((category & U_GC_L_MASK) != 0) return Kind::letter;
  return (category & U_GC_N_MASK) != 0 ? Kind::number : Kind::other;
}

/// Of GPT-2's first word in `text`: a contraction, or a run of one kind after at most one space.
std::size_t word_length(std::string_view text) {
  for (const std::string_view contraction : {"'s", "'t", "'re", "'ve", "'m", "'ll", "'d"}) {
    if (text.starts_with(contraction)) return contraction.size();
  }
  const auto kind_at = [&](std::size_t byte) { return kind_of(character_at(text, byte).code); };
  const bool leading_space = text.size() > 1 && text[0] == ' ' && kind_at(1) != Kind::space;
  std::size_t end = leading_space ? 1 : 0;
  const Kind kind = kind_at(end);
  std::size_t last = 0;
  while (end < text.size() && kind_at(end) == kind)
    last = std::exchange(end, character_at(text, end).origin.end);
  // The last of several spaces is left to the next word.
  return kind == Kind::space && end < text.size() && last > 0 ? last : end;
}

class ByteBpe final : public FileTokenizer {
 public:
  explicit ByteBpe(const TokenizerFiles& files) : FileTokenizer(files) {
    const Json& json = files.tokenizer;
    if (!json.at("normalizer").is_null()) require_type(json, "normalizer", "NFC");
    require_type(json, "pre_tokenizer", "ByteLevel");
    adds_prefix_space_ = json.at("pre_tokenizer").value("add_prefix_space", false);
    require_unset(json.at("pre_tokenizer"), "use_regex", true);
    const Json& model = json.at("model");
    require_unset(model, "ignore_merges", false);
    require_unset(model, "dropout", 0);
    require_unset(model, "continuing_subword_prefix", "");
    require_unset(model, "end_of_word_suffix", "");
    const Json& vocabulary = model.at("vocab");
    for (const Json& id : vocabulary) admit(id);

    // The file spells bytes that would not print as the characters from 256 on.
    for (UChar32 byte = 0, stand_in = 256; byte < 256; ++byte) {
      const bool prints = (byte > ' ' && byte <= '~') || (byte > 0xA0 && byte != 0xAD);
      std::string spelling;
      icu::UnicodeString(prints ? byte : stand_in++).toUTF8String(spelling);
      const bool is_never_in_utf8 = byte == 0xC0 || byte == 0xC1 || byte > 0xF4;
      if (!is_never_in_utf8) byte_tokens_[byte] = vocabulary.at(spelling);
    }
    for (const Json& merge : model.at("merges")) {
      const std::string both = merge.is_string()
                                   ? merge.get<std::string>()
                                   : fmt::format("{} {}", merge.at(0).get<std::string>(),
                                                 merge.at(1).get<std::string>());
      const std::string left = both.substr(0, both.find(' '));
      const std::string right = both.substr(both.find(' ') + 1);
      merges_.try_emplace(pair_key(vocabulary.at(left), vocabulary.at(right)), merges_.size(),
                          vocabulary.at(left + right));
    }
  }

 protected:
  void append(std::string_view utf8, Normalization /*due*/, std::size_t enough,
              Pieces& pieces) const override {
    const std::uint32_t added = adds_prefix_space_ && !utf8.empty() && utf8[0] != ' ' ? 1 : 0;
    const std::string spaced = added > 0 ? fmt::format(" {}", utf8) : "";
    const std::string_view text = added > 0 ? spaced : utf8;
    const std::scoped_lock lock(cache_.mutex);
    for (std::uint32_t start = 0; start < text.size() && pieces.size() < enough;) {
      const std::string_view word = text.substr(start, word_length(text.substr(start)));
      const Pieces& own = cache_.find(word, std::bind_front(&ByteBpe::split_word, this));
      // No origin holds a word's first space, so none starts before the text.
      for (std::size_t i = 0; i < own.size(); ++i) {
        pieces.add(own.tokens[i],
                   {start + own.origins[i].begin - added, start + own.origins[i].end - added});
      }
      start += word.size();
    }
  }

 private:
  static constexpr TokenId merged_away = -1;

  struct Merge {
    std::size_t rank;
    TokenId result;
  };

  /// One for each byte, linked so as to pass over those that are merged away.
  struct Symbol {
    TokenId token;
    std::size_t previous;
    std::size_t next;
  };

  static std::uint64_t pair_key(TokenId left, TokenId right) {
    return (static_cast<std::uint64_t>(left) << 32) | static_cast<std::uint32_t>(right);
  }

  Pieces split_word(std::string_view word) const {
    Pieces pieces;
    const std::vector<Symbol> symbols = merge_word(word);
    for (std::size_t at = 0; at < symbols.size(); at = symbols[at].next) {
      ByteRange origin{character_at(word, at).origin.begin,
                       character_at(word, symbols[at].next - 1).origin.end};
      while (origin.begin < origin.end && word[origin.begin] == ' ') ++origin.begin;
      pieces.add(symbols[at].token, origin);
    }
    return pieces;
  }

  /// The earliest merge in the file first, and the leftmost of equals.
  std::vector<Symbol> merge_word(std::string_view word) const {
    std::vector<Symbol> symbols;
    symbols.reserve(word.size());
    for (const unsigned char byte : word)
      symbols.push_back({byte_tokens_[byte], symbols.size() - 1, symbols.size() + 1});
    const auto merge_at = [&](std::size_t at) -> const Merge* {
      if (at >= symbols.size() || symbols[at].next == symbols.size()) return nullptr;
      const auto found = merges_.find(pair_key(symbols[at].token, symbols[symbols[at].next].token));
      return found == merges_.end() ? nullptr : &found->second;
    };
    using Candidate = std::pair<std::size_t, std::size_t>;  // Rank, then place.
    std::priority_queue<Candidate, std::vector<Candidate>, std::greater<>> candidates;
    const auto consider = [&](std::size_t at) {
      if (const Merge* merge = merge_at(at)) candidates.emplace(merge->rank, at);
    };

    for (std::size_t at = 0; at < symbols.size(); ++at) consider(at);
    while (!candidates.empty()) {
      const auto [rank, at] = candidates.top();
      candidates.pop();
      const Merge* merge = merge_at(at);
      if (merge == nullptr || merge->rank != rank) continue;
      Symbol& right = symbols[symbols[at].next];
      right.token = merged_away;
      symbols[at].token = merge->result;
      symbols[at].next = right.next;
      if (right.next < symbols.size()) symbols[right.next].previous = at;
      consider(symbols[at].previous);
      consider(at);
    }
    return symbols;
  }

  bool adds_prefix_space_ = false;
  std::array<TokenId, 256> byte_tokens_{};
  std::unordered_map<std::uint64_t, Merge> merges_;
  mutable WordCache cache_;
};

}  // namespace

std::unique_ptr<Tokenizer> make_byte_bpe(const TokenizerFiles& files) {
  return std::make_unique<ByteBpe>(files);
}

}  // namespace domsweep::text
