#pragma once

#include "domsweep/core/json.hpp"
#include "domsweep/text/tokenizer.hpp"

namespace domsweep::text {

/// What all tokenizer.json files share: added tokens, and the marks around a text.
class FileTokenizer : public Tokenizer {
 public:
  Pieces split(std::string_view utf8, std::size_t enough) const final;
  std::size_t vocabulary_size() const final { return vocabulary_size_; }
  Digest digest() const final { return digest_; }

 protected:
  FileTokenizer(const Json& json, const fs::path& file);

  /// For a text with no added token in it. Origins count from its start.
  virtual void append(std::string_view utf8, std::size_t enough, Pieces& pieces) const = 0;

  /// Checks an id, and widens the vocabulary to hold it.
  TokenId admit(const Json& number);

  /// "none" stands for a part that is null.
  void require_type(const Json& json, const char* part, std::string_view type) const;

  fs::path file_;

 private:
  struct AddedToken {
    std::string text;
    TokenId id;
    bool takes_spaces_before;
  };

  void read_added_tokens(const Json& json);
  void read_marks(const Json& processor);

  Digest digest_;
  std::vector<AddedToken> added_;  ///< Longest first.
  std::size_t vocabulary_size_ = 0;
};

std::unique_ptr<Tokenizer> make_wordpiece(const Json& json, const fs::path& file);
std::unique_ptr<Tokenizer> make_byte_bpe(const Json& json, const fs::path& file);

}  // namespace domsweep::text
