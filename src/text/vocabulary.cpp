#include "domsweep/text/vocabulary.hpp"

#include <algorithm>
#include <unordered_map>

#include "domsweep/text/word_splitter.hpp"

namespace domsweep::text {
namespace {

void for_each_word(std::string_view utf8, Vocabulary::Cut cut, const auto& visit) {
  if (cut == Vocabulary::Cut::nowhere) {
    const auto first =
        static_cast<std::uint32_t>(std::min(utf8.find_first_not_of(' '), utf8.size()));
    return visit(to_lower(utf8.substr(first)),
                 ByteRange{first, static_cast<std::uint32_t>(utf8.size())});
  }
  WordSplitter words(utf8, {});
  for (auto word = words.next(); !word.empty(); word = words.next())
    visit(std::string(word), words.origin_of(word));
}

class WordTokenizer final : public Tokenizer {
 public:
  WordTokenizer(const auto& ids, Vocabulary::Cut cut) : ids_(ids.begin(), ids.end()), cut_(cut) {
    marks_ = {.between = {0}, .are_used = false};
    Hasher hasher;
    for (const auto& [word, id] : ids) hasher.add(word);
    digest_ = digest_of("words", static_cast<int>(cut), hasher.digest());
  }

  std::size_t vocabulary_size() const override { return ids_.size() + 1; }
  Digest digest() const override { return digest_; }

  Pieces split(std::string_view utf8, std::size_t /*enough*/) const override {
    Pieces pieces;
    for_each_word(utf8, cut_, [&](const std::string& word, ByteRange origin) {
      const auto found = ids_.find(word);
      pieces.add(found == ids_.end() ? 0 : found->second, origin);
    });
    if (pieces.size() == 0) pieces.add(0, {});
    return pieces;
  }

 private:
  std::unordered_map<std::string, TokenId> ids_;
  Vocabulary::Cut cut_;
  Digest digest_;
};

}  // namespace

void Vocabulary::add(std::string_view utf8) {
  for_each_word(utf8, cut_, [&](const std::string& word, ByteRange) { ids_.try_emplace(word); });
}

const std::map<std::string, TokenId, std::less<>>& Vocabulary::number_words() {
  TokenId last = 0;
  for (auto& [word, id] : ids_) id = ++last;
  return ids_;
}

std::unique_ptr<Tokenizer> Vocabulary::into_tokenizer() && {
  return std::make_unique<WordTokenizer>(number_words(), cut_);
}

}  // namespace domsweep::text
