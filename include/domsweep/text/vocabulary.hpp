#pragma once

#include <map>
#include <memory>
#include <string>

#include "domsweep/text/tokenizer.hpp"

namespace domsweep::text {

/// The lower-cased words of some texts. Once it is full, `into_tokenizer` numbers them.
class Vocabulary {
 public:
  enum class Cut : unsigned char {
    at_punctuation,
    nowhere,  ///< Each text is one word.
  };

  explicit Vocabulary(Cut cut) : cut_(cut) {}

  void add(std::string_view utf8);

  /// Numbers the words from 1, in sorted order. An unknown word is 0.
  const std::map<std::string, TokenId, std::less<>>& number_words();

  /// One token per word and no special tokens. An empty text gets one unknown token.
  std::unique_ptr<Tokenizer> into_tokenizer() &&;

 private:
  Cut cut_;
  std::map<std::string, TokenId, std::less<>> ids_;
};

}  // namespace domsweep::text
