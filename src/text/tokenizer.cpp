#include "domsweep/text/tokenizer.hpp"

#include <array>

#include "domsweep/text/word_splitter.hpp"

namespace domsweep::text {
namespace {

class HashingTokenizer final : public Tokenizer {
 public:
  explicit HashingTokenizer(std::size_t size) : size_(size) {}

  std::size_t vocabulary_size() const override { return size_; }
  Digest digest() const override { return digest_of("hashed words", size_); }

  Pieces split(std::string_view utf8, std::size_t enough) const override {
    const std::size_t reserved = marks_.last + 1;
    Pieces pieces;
    WordSplitter words(utf8, {});
    for (auto word = words.next(); !word.empty() && pieces.size() < enough; word = words.next()) {
      pieces.add(static_cast<TokenId>(reserved + (digest_bytes(word).low % (size_ - reserved))),
                 words.origin_of(word));
    }
    return pieces;
  }

 private:
  std::size_t size_;
};

}  // namespace

void Marks::put_around(std::vector<TokenId>& tokens) const {
  if (!are_used) return;
  tokens.insert(tokens.begin(), first);
  tokens.push_back(last);
}

Encoding Tokenizer::encode(std::string_view utf8, std::size_t max_length) const {
  const std::size_t room = max_length - marks_.count();
  Encoding encoding{.tokens = split(utf8, room + 1).tokens};
  encoding.truncated = encoding.tokens.size() > room;
  if (encoding.truncated) encoding.tokens.resize(room);
  marks_.put_around(encoding.tokens);
  return encoding;
}

Encoding Tokenizer::encode_pair(std::string_view first, std::string_view second,
                                std::size_t max_length) const {
  const std::size_t room =
      max_length - std::min(max_length, marks_.count() + marks_.between.size());
  std::array texts{split(first, SIZE_MAX).tokens, split(second, SIZE_MAX).tokens};
  Encoding encoding{.truncated = texts[0].size() + texts[1].size() > room};
  if (encoding.truncated) {
    const std::size_t shorter = texts[0].size() > texts[1].size() ? 1 : 0;
    texts[shorter].resize(std::min(texts[shorter].size(), room / 2));
    texts[1 - shorter].resize(room - texts[shorter].size());
  }
  encoding.second_text =
      marks_.second_text_at((marks_.count() / 2) + texts[0].size() + marks_.between.size());
  for (const std::vector<TokenId>& part : {texts[0], marks_.between, texts[1]})
    encoding.tokens.insert(encoding.tokens.end(), part.begin(), part.end());
  marks_.put_around(encoding.tokens);
  return encoding;
}

std::unique_ptr<Tokenizer> make_hashing_tokenizer(std::size_t vocabulary_size) {
  return std::make_unique<HashingTokenizer>(vocabulary_size);
}

}  // namespace domsweep::text
