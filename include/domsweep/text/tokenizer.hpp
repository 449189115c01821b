#pragma once

#include <filesystem>
#include <memory>
#include <string_view>
#include <vector>

#include "domsweep/core/hash.hpp"
#include "domsweep/core/tokens.hpp"

namespace domsweep::text {

/// A text's tokens, without special ones around them, and the whole characters that each is from.
struct Pieces {
  std::vector<TokenId> tokens;
  std::vector<ByteRange> origins;

  std::size_t size() const { return tokens.size(); }
  void add(TokenId token, ByteRange origin) {
    tokens.push_back(token);
    origins.push_back(origin);
  }
};

struct Encoding {
  std::vector<TokenId> tokens;
  bool truncated = false;
  std::size_t second_text = Tokens::no_second_text;
};

/// The special tokens around a text, and between two.
struct Marks {
  TokenId first = 0;
  TokenId last = 1;
  std::vector<TokenId> between{1};
  bool are_used = true;
  bool types_second_text = true;  ///< Otherwise all tokens are of type 0.

  std::size_t count() const { return are_used ? 2 : 0; }
  std::size_t second_text_at(std::size_t start) const {
    return types_second_text ? start : Tokens::no_second_text;
  }
  void put_around(std::vector<TokenId>& tokens) const;
  bool operator==(const Marks&) const = default;
};

class Tokenizer {
 public:
  virtual ~Tokenizer() = default;

  /// It may stop early, once it has `enough` tokens.
  virtual Pieces split(std::string_view utf8, std::size_t enough) const = 0;

  /// At most `max_length` tokens, those that mark the two ends included.
  Encoding encode(std::string_view utf8, std::size_t max_length) const;

  /// The longer text is cut first, as by transformers.
  Encoding encode_pair(std::string_view first, std::string_view second,
                       std::size_t max_length) const;

  const Marks& marks() const { return marks_; }

  /// Greater than every token id.
  virtual std::size_t vocabulary_size() const = 0;

  /// Changes whenever the ids could.
  virtual Digest digest() const = 0;

 protected:
  Marks marks_;
};

/// From a tokenizer.json alone. Anything but BERT's WordPiece, RoBERTa's byte-level BPE and XLM-R's
/// Unigram is refused by name.
std::unique_ptr<Tokenizer> read_tokenizer(const std::filesystem::path& file);

/// Each lower-cased word's id is its hash. There is no vocabulary to learn, so the ids depend on
/// no other text, and nothing of a test set can leak through them.
std::unique_ptr<Tokenizer> make_hashing_tokenizer(std::size_t vocabulary_size);

}  // namespace domsweep::text
