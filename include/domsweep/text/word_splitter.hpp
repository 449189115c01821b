#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "domsweep/core/tokens.hpp"

namespace domsweep::text {

struct Normalization {
  bool clean = true;  ///< Drop control characters.
  bool split_cjk = true;
  bool strip_accents = true;
  bool lowercase = true;

  bool operator==(const Normalization&) const = default;
};

struct NormalizedText {
  std::string text;
  std::vector<ByteRange> origins;  ///< For each of its bytes.
};

/// BERT's normalizer and pre-tokenizer in one. It works a stretch between spaces at a time, so the
/// rest of a text that will be truncated costs nothing.
class WordSplitter {
 public:
  WordSplitter(std::string_view utf8, Normalization options) : text_(utf8), options_(options) {}

  /// The normalizer alone.
  static NormalizedText normalize(std::string_view utf8, Normalization options);

  /// The next word or punctuation mark, valid until the next call; empty at the end.
  std::string_view next();

  /// Where any part of the last word stands in the text.
  ByteRange origin_of(std::string_view part) const {
    const std::size_t first = part.data() - words_.data();
    return {origins_[first].begin, origins_[first + part.size() - 1].end};
  }

 private:
  void normalize_next_stretch();
  void normalize_unicode(ByteRange stretch);
  void emit(std::string_view bytes, ByteRange origin, bool alone = false);

  std::string_view text_;
  std::uint32_t unread_ = 0;
  Normalization options_;
  bool isolates_punctuation_ = true;
  std::string words_;               ///< Normalized, with spaces between them.
  std::vector<ByteRange> origins_;  ///< For each of their bytes.
  std::size_t position_ = 0;
};

/// As Python's str.lower().
std::string to_lower(std::string_view utf8);

}  // namespace domsweep::text
