#include <algorithm>
#include <functional>

#include "characters.hpp"
#include "file_tokenizer.hpp"
#include "word_cache.hpp"

namespace domsweep::text {
namespace {

/// SentencePiece's unigram model, as XLM-R has it: each word is cut into its likeliest pieces.
class Unigram final : public FileTokenizer {
 public:
  explicit Unigram(const TokenizerFiles& files) : FileTokenizer(files) {
    const Json& json = files.tokenizer;
    if (!json.at("normalizer").is_null()) require_type(json, "normalizer", "Precompiled");
    require_type(json, "pre_tokenizer", "Sequence");
    const Json& steps = json.at("pre_tokenizer").at("pretokenizers");
    require_unset({{"pretokenizers", steps.size()}}, "pretokenizers", 2);
    require_unset(steps.at(0), "type", "WhitespaceSplit");
    const Json metaspace{{"type", "Metaspace"},
                         {"replacement", word_mark},
                         {"add_prefix_space", true},
                         {"prepend_scheme", "always"},
                         {"split", true}};
    for (const auto& [key, usual] : metaspace.items()) require_unset(steps.at(1), key, usual);

    const Json& model = json.at("model");
    require_unset(model, "byte_fallback", false);
    constexpr double unknown_penalty = 10;
    unknown_.id = admit(model.at("unk_id"));
    pieces_.reserve(model.at("vocab").size());
    for (std::size_t id = 0; const Json& entry : model.at("vocab")) {
      const Piece piece{admit(id++), entry.at(1)};
      const auto& text = entry.at(0).get_ref<const std::string&>();
      pieces_[text] = piece;
      longest_piece_ = std::max(longest_piece_, text.size());
      unknown_.score = std::min(unknown_.score, piece.score - unknown_penalty);
    }
  }

 protected:
  void append(std::string_view utf8, Normalization /*due*/, std::size_t enough,
              Pieces& pieces) const override {
    const std::scoped_lock lock(cache_.mutex);
    for (std::uint32_t start = 0; start < utf8.size() && pieces.size() < enough;) {
      const Character first = character_at(utf8, start);
      std::uint32_t end = first.origin.end;
      if (u_isUWhiteSpace(first.code) == 0) {
        while (end < utf8.size() && !ends_word(character_at(utf8, end).code))
          end = character_at(utf8, end).origin.end;
        const Pieces& own = cache_.find(utf8.substr(start, end - start),
                                        std::bind_front(&Unigram::split_word, this));
        for (std::size_t i = 0; i < own.size(); ++i)
          pieces.add(own.tokens[i], {start + own.origins[i].begin, start + own.origins[i].end});
      }
      start = end;
    }
  }

 private:
  static constexpr std::string_view word_mark = "▁";

  struct Piece {
    TokenId id = 0;
    double score = 0;
  };

  /// The likeliest way to cut a word up to some byte.
  struct Path {
    double score = -std::numeric_limits<double>::infinity();
    std::uint32_t last_start = 0;
    TokenId last_id = 0;
  };

  static bool ends_word(UChar32 code) { return code == U'▁' || u_isUWhiteSpace(code) != 0; }

  /// By Viterbi's algorithm.
  std::vector<Path> best_paths(std::string_view word) const {
    std::vector<Path> paths(word.size() + 1);
    paths[0].score = 0;
    const auto next = [&](std::uint32_t byte) { return character_at(word, byte).origin.end; };
    for (std::uint32_t start = 0; start < word.size(); start = next(start)) {
      for (std::uint32_t end = start; end < word.size() && end - start < longest_piece_;) {
        const bool is_one_character = std::exchange(end, next(end)) == start;
        const auto found = pieces_.find(word.substr(start, end - start));
        if (found == pieces_.end() && !is_one_character) continue;
        const Piece& piece = found == pieces_.end() ? unknown_ : found->second;
        if (const double score = paths[start].score + piece.score; score > paths[end].score)
          paths[end] = {score, start, piece.id};
      }
    }
    return paths;
  }

  Pieces split_word(std::string_view word) const {
    const std::uint32_t added = word.starts_with(word_mark) ? 0 : word_mark.size();
    const std::vector<Path> paths =
        best_paths(fmt::format("{}{}", word_mark.substr(0, added), word));
    // An added word mark takes the first character as its origin.
    const std::uint32_t first_end = character_at(word, 0).origin.end;
    Pieces pieces;
    for (auto end = static_cast<std::uint32_t>(paths.size() - 1); end > 0;
         end = paths[end].last_start) {
      const std::uint32_t begin = std::max(paths[end].last_start, added) - added;
      if (paths[end].last_id == unknown_.id && pieces.size() > 0 &&
          pieces.tokens.back() == unknown_.id) {
        pieces.origins.back().begin = begin;
      } else {
        pieces.add(paths[end].last_id, {begin, std::max(end, added + first_end) - added});
      }
    }
    std::ranges::reverse(pieces.tokens);
    std::ranges::reverse(pieces.origins);
    return pieces;
  }

  ByText<Piece> pieces_;
  Piece unknown_;
  std::size_t longest_piece_ = 1;  ///< In bytes.
  mutable WordCache cache_;
};

}  // namespace

std::unique_ptr<Tokenizer> make_unigram(const TokenizerFiles& files) {
  return std::make_unique<Unigram>(files);
}

}  // namespace domsweep::text
