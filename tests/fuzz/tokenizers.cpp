// The input is a text for a fixed tokenizer, or else a tokenizer.json, a zero byte and a text.

#include "domsweep/core/environment.hpp"
#include "domsweep/text/decoder.hpp"
#include "domsweep/text/hashed_embedding.hpp"
#include "domsweep/text/vocabulary.hpp"
#include "domsweep/text/windows.hpp"
#include "harness.hpp"

using namespace domsweep;

namespace {

std::vector<std::unique_ptr<text::Tokenizer>> fixed_tokenizers() {
  std::vector<std::unique_ptr<text::Tokenizer>> all;
  all.push_back(text::make_hashing_tokenizer(100));
  all.push_back(text::Vocabulary(text::Vocabulary::Cut::nowhere).into_tokenizer());
  for (const auto& file : fs::directory_iterator(environment_variable("TOKENIZERS").value()))
    all.push_back(text::read_tokenizer(file));
  return all;
}

void tokenize(const text::Tokenizer& tokenizer, std::string_view bytes) {
  std::string utf8;
  text::Decoder().decode(bytes, true, "text", utf8);
  const text::Pieces pieces = tokenizer.split(utf8, SIZE_MAX);
  for (const ByteRange origin : pieces.origins)
    require(origin.begin <= origin.end && origin.end <= utf8.size());

  const text::Encoding encoding = tokenizer.encode(utf8, 9);
  require(encoding.tokens.size() <= 9);
  for (const auto* tokens : {&pieces.tokens, &encoding.tokens}) {
    for (const TokenId id : *tokens)
      require(static_cast<std::size_t>(id) < tokenizer.vocabulary_size());
  }
  const std::size_t length = 12 + tokenizer.marks().between.size();
  for (const auto& window :
       text::make_windows(encoding.tokens, pieces.tokens, tokenizer.marks(), {length, 4, 2}))
    require(window.tokens.size() <= length);
  text::hashed_embedding(utf8);
}

}  // namespace

void exercise(std::uint8_t choice, std::string_view bytes) {
  static const auto fixed = fixed_tokenizers();
  if (choice < 128) return tokenize(*fixed[choice % fixed.size()], bytes);
  const std::string_view json = bytes.substr(0, bytes.find('\0'));
  tokenize(*text::read_tokenizer(saved_as("tokenizer.json", json)), bytes.substr(json.size()));
}
