#include <algorithm>
#include <string>
#include <unordered_map>

#include "domsweep/core/json.hpp"
#include "domsweep/core/wording.hpp"
#include "domsweep/text/tokenizer.hpp"
#include "domsweep/text/word_splitter.hpp"

namespace domsweep::text {
namespace {

struct ViewHash {
  using is_transparent = void;
  std::size_t operator()(std::string_view text) const {
    return std::hash<std::string_view>()(text);
  }
};
using Pieces = std::unordered_map<std::string, TokenId, ViewHash, std::equal_to<>>;

void require_type(const Json& json, const char* part, std::string_view type, const fs::path& file) {
  const std::string found =
      json.at(part).is_null() ? "none" : json.at(part).value("type", std::string(type));
  if (found == type) return;
  throw InputError("{}: the {} is {}, and only {} is supported", file.string(), part, quote(found),
                   type);
}

Normalization read_normalization(const Json& normalizer) {
  const bool lowercase = normalizer.at("lowercase");
  const Json& strip_accents = normalizer.at("strip_accents");
  return {.clean = normalizer.at("clean_text"),
          .split_cjk = normalizer.at("handle_chinese_chars"),
          .strip_accents = strip_accents.is_null() ? lowercase : strip_accents.get<bool>(),
          .lowercase = lowercase};
}

class WordPiece final : public Tokenizer {
 public:
  WordPiece(const Json& json, const fs::path& file)
      : file_(file), digest_(digest_bytes(read_file(file))) {
    require_type(json, "normalizer", "BertNormalizer", file);
    require_type(json, "pre_tokenizer", "BertPreTokenizer", file);
    require_type(json, "model", "WordPiece", file);
    normalization_ = read_normalization(json.at("normalizer"));

    const Json& model = json.at("model");
    const std::string prefix = model.at("continuing_subword_prefix");
    for (const auto& [piece, id] : model.at("vocab").items()) {
      starts_[piece] = admit(id);
      if (piece.starts_with(prefix)) continuations_[piece.substr(prefix.size())] = id;
      longest_piece_ = std::max(longest_piece_, piece.size());
    }
    unknown_ = model.at("vocab").at(model.at("unk_token").get<std::string>());
    longest_word_ = model.at("max_input_chars_per_word");
    read_added_tokens(json.at("added_tokens"));
    read_end_tokens(json.at("post_processor"));
  }

  std::size_t vocabulary_size() const override { return vocabulary_size_; }
  Digest digest() const override { return digest_; }

 protected:
  void append(std::string_view utf8, std::size_t enough,
              std::vector<TokenId>& tokens) const override {
    while (!utf8.empty() && tokens.size() < enough) {
      // An added token, such as [SEP], is matched as written, before any normalization.
      std::size_t nearest = utf8.size();
      const AddedToken* found = nullptr;
      for (const AddedToken& added : added_) {
        if (const std::size_t at = utf8.find(added.text); at < nearest) {
          nearest = at;
          found = &added;
        }
      }
      WordSplitter words(utf8.substr(0, nearest), normalization_);
      for (auto word = words.next(); !word.empty() && tokens.size() < enough; word = words.next()) {
        append_word(word, tokens);
      }
      if (found == nullptr) return;
      tokens.push_back(found->id);
      utf8.remove_prefix(nearest + found->text.size());
    }
  }

 private:
  struct AddedToken {
    std::string text;
    TokenId id;
  };

  TokenId admit(const Json& number) {
    const auto id = number.get<TokenId>();
    if (id < 0)
      throw InputError("{}: the token id {} is out of range", file_.string(), number.dump());
    vocabulary_size_ = std::max(vocabulary_size_, static_cast<std::size_t>(id) + 1);
    return id;
  }

  void read_added_tokens(const Json& tokens) {
    for (const Json& token : tokens) {
      const std::string text = token.at("content");
      if (text.empty() || token.value("normalized", false) || token.value("single_word", false)) {
        throw InputError(
            "{}: the added token {} is normalized or single-word, which is not supported",
            file_.string(), quote(text));
      }
      added_.push_back({text, admit(token.at("id"))});
    }
    std::ranges::stable_sort(added_, std::greater(),
                             [](const AddedToken& added) { return added.text.size(); });
  }

  void read_end_tokens(const Json& processor) {
    if (processor.at("type") == "BertProcessing") {
      first_token_ = admit(processor.at("cls").at(1));
      last_token_ = admit(processor.at("sep").at(1));
      return;
    }
    const auto special = [&](std::size_t place) {
      const std::string name = processor.at("single").at(place).at("SpecialToken").at("id");
      return admit(processor.at("special_tokens").at(name).at("ids").at(0));
    };
    first_token_ = special(0);
    last_token_ = special(2);
  }

  /// The longest piece that fits, again and again. If ever none does, the whole word is unknown.
  void append_word(std::string_view word, std::vector<TokenId>& tokens) const {
    const std::size_t before = tokens.size();
    bool known = word.size() <= longest_word_ || count_characters(word) <= longest_word_;
    for (const Pieces* pieces = &starts_; known && !word.empty(); pieces = &continuations_) {
      known = false;
      for (std::size_t length = std::min(word.size(), longest_piece_); length > 0 && !known;
           --length) {
        const auto piece = pieces->find(word.substr(0, length));
        if (piece == pieces->end()) continue;
        tokens.push_back(piece->second);
        word.remove_prefix(length);
        known = true;
      }
    }
    if (known) return;
    tokens.resize(before);
    tokens.push_back(unknown_);
  }

  fs::path file_;
  Digest digest_;
  Normalization normalization_;
  Pieces starts_;
  Pieces continuations_;
  std::vector<AddedToken> added_;  ///< Longest first.
  TokenId unknown_ = 0;
  std::size_t longest_word_ = 0;   ///< In characters.
  std::size_t longest_piece_ = 0;  ///< In bytes.
  std::size_t vocabulary_size_ = 0;
};

}  // namespace

std::unique_ptr<Tokenizer> read_wordpiece(const fs::path& file) {
  return interpret_json_file(
      file, [&](const Json& json) { return std::make_unique<WordPiece>(json, file); });
}

}  // namespace domsweep::text
