#pragma once

#include "added_tokens.hpp"
#include "domsweep/text/tokenizer_files.hpp"
#include "normalizers.hpp"

namespace domsweep::text {

/// What all tokenizer.json files share: added tokens, and the special tokens around a text.
class FileTokenizer : public Tokenizer {
 public:
  Pieces split(std::string_view utf8, std::size_t enough) const final;
  std::size_t vocabulary_size() const final { return vocabulary_size_; }
  Digest digest() const final { return digest_; }

 protected:
  explicit FileTokenizer(const TokenizerFiles& files);

  /// Tokenizes a text that has no added token in it. `due` is the normalization still to apply.
  /// Origins count from the text's start.
  virtual void append(std::string_view utf8, Normalization due, std::size_t enough,
                      Pieces& pieces) const = 0;

  /// Checks an id, and widens the vocabulary to hold it.
  TokenId admit(const Json& number);

  /// "none" stands for a part that is null.
  void require_type(const Json& json, const char* part, std::string_view type) const;
  void require_unset(const Json& part, const std::string& key, const Json& usual) const;

  fs::path file_;

 private:
  void read_added_tokens(const Json& tokens);
  void append_unnormalized(std::string_view utf8, std::size_t enough, Pieces& pieces) const;

  Digest digest_;
  Normalizer normalize_;
  std::optional<Normalization> normalization_;  ///< If BERT's, which WordPiece applies itself.
  AddedTokens as_written_;
  AddedTokens once_normalized_;  ///< Matched after normalizing what `as_written_` leaves.
  std::size_t vocabulary_size_ = 0;
};

/// Of a whole tokenizer.json.
std::string model_type(const Json& json);

/// Empty unless it puts one token at each end of a text.
std::optional<Marks> marks_in(const Json& processor);

std::unique_ptr<Tokenizer> make_wordpiece(const TokenizerFiles& files);
std::unique_ptr<Tokenizer> make_byte_bpe(const TokenizerFiles& files);
std::unique_ptr<Tokenizer> make_unigram(const TokenizerFiles& files);

}  // namespace domsweep::text
