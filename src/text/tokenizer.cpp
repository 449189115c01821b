#include "domsweep/text/tokenizer.hpp"

#include "domsweep/text/word_splitter.hpp"

namespace domsweep::text {
namespace {

class HashingTokenizer final : public Tokenizer {
 public:
  explicit HashingTokenizer(std::size_t size) : size_(size) {}

  std::size_t vocabulary_size() const override { return size_; }
  Digest digest() const override { return digest_of("hashed words", size_); }

 protected:
  void append(std::string_view utf8, std::size_t enough,
              std::vector<TokenId>& tokens) const override {
    const std::size_t reserved = last_token_ + 1;
    WordSplitter words(utf8, {});
    for (auto word = words.next(); !word.empty() && tokens.size() < enough; word = words.next()) {
      tokens.push_back(
          static_cast<TokenId>(reserved + (digest_bytes(word).low % (size_ - reserved))));
    }
  }

 private:
  std::size_t size_;
};

}  // namespace

Encoding Tokenizer::encode(std::string_view utf8, std::size_t max_length) const {
  Encoding encoding{.tokens = {first_token_}};
  append(utf8, max_length, encoding.tokens);
  encoding.truncated = encoding.tokens.size() >= max_length;
  if (encoding.truncated) encoding.tokens.resize(max_length - 1);
  encoding.tokens.push_back(last_token_);
  return encoding;
}

std::unique_ptr<Tokenizer> make_hashing_tokenizer(std::size_t vocabulary_size) {
  return std::make_unique<HashingTokenizer>(vocabulary_size);
}

}  // namespace domsweep::text
