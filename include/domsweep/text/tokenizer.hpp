#pragma once

#include <cstddef>
#include <filesystem>
#include <memory>
#include <string_view>
#include <vector>

#include "domsweep/core/hash.hpp"
#include "domsweep/core/tokens.hpp"

namespace domsweep::text {

struct Encoding {
  std::vector<TokenId> tokens;
  bool truncated = false;
};

class Tokenizer {
 public:
  virtual ~Tokenizer() = default;

  /// At most `max_length` tokens, those that mark the two ends included.
  Encoding encode(std::string_view utf8, std::size_t max_length) const;

  /// Above every id that `encode` gives.
  virtual std::size_t vocabulary_size() const = 0;

  /// Changes whenever the ids could.
  virtual Digest digest() const = 0;

 protected:
  /// Appends the text's tokens. It may stop once there are `enough` in all.
  virtual void append(std::string_view utf8, std::size_t enough,
                      std::vector<TokenId>& tokens) const = 0;

  TokenId first_token_ = 0;
  TokenId last_token_ = 1;
};

/// From a Hugging Face tokenizer.json. Anything but BERT's WordPiece is refused by name.
std::unique_ptr<Tokenizer> read_wordpiece(const std::filesystem::path& file);

/// Each lower-cased word's id is its hash. There is no vocabulary to learn, so the ids depend on
/// no other text, and nothing of a test set can leak through them.
std::unique_ptr<Tokenizer> make_hashing_tokenizer(std::size_t vocabulary_size);

}  // namespace domsweep::text
