#include "domsweep/core/wording.hpp"
#include "domsweep/text/word_splitter.hpp"
#include "file_tokenizer.hpp"
#include "word_cache.hpp"

namespace domsweep::text {
namespace {

using Ids = ByText<TokenId>;

class WordPiece final : public FileTokenizer {
 public:
  explicit WordPiece(const TokenizerFiles& files) : FileTokenizer(files) {
    const Json& json = files.tokenizer;
    require_type(json, "normalizer", "BertNormalizer");
    require_type(json, "pre_tokenizer", "BertPreTokenizer");

    const Json& model = json.at("model");
    const std::string prefix = model.at("continuing_subword_prefix");
    for (const auto& [piece, id] : model.at("vocab").items()) {
      starts_[piece] = admit(id);
      if (piece.starts_with(prefix)) continuations_[piece.substr(prefix.size())] = id;
      longest_piece_ = std::max(longest_piece_, piece.size());
    }
    unknown_ = model.at("vocab").at(model.at("unk_token").get<std::string>());
    longest_word_ = model.at("max_input_chars_per_word");
  }

 protected:
  void append(std::string_view utf8, Normalization due, std::size_t enough,
              Pieces& pieces) const override {
    WordSplitter words(utf8, due);
    for (auto word = words.next(); !word.empty() && pieces.size() < enough; word = words.next()) {
      const std::size_t before = pieces.size();
      if (append_word(word, words, pieces)) continue;
      pieces.tokens.resize(before);
      pieces.origins.resize(before);
      pieces.add(unknown_, words.origin_of(word));
    }
  }

 private:
  /// The longest piece that fits, again and again. If ever none does, the whole word is unknown.
  bool append_word(std::string_view word, const WordSplitter& words, Pieces& pieces) const {
    if (word.size() > longest_word_ && count_characters(word) > longest_word_) return false;
    for (const Ids* known = &starts_; !word.empty(); known = &continuations_) {
      std::string_view piece = word.substr(0, longest_piece_);
      auto found = known->find(piece);
      while (found == known->end() && piece.size() > 1) {
        piece.remove_suffix(1);
        found = known->find(piece);
      }
      if (found == known->end()) return false;
      pieces.add(found->second, words.origin_of(piece));
      word.remove_prefix(piece.size());
    }
    return true;
  }

  Ids starts_;
  Ids continuations_;
  TokenId unknown_ = 0;
  std::size_t longest_word_ = 0;   ///< In characters.
  std::size_t longest_piece_ = 1;  ///< In bytes.
};

}  // namespace

std::unique_ptr<Tokenizer> make_wordpiece(const TokenizerFiles& files) {
  return std::make_unique<WordPiece>(files);
}

}  // namespace domsweep::text
