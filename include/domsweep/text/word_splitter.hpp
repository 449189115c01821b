#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace domsweep::text {

struct Normalization {
  bool clean = true;  ///< Drop control characters.
  bool split_cjk = true;
  bool strip_accents = true;
  bool lowercase = true;
};

/// BERT's normalizer and pre-tokenizer in one. It works a stretch between spaces at a time, so the
/// rest of a text that will be truncated costs nothing.
class WordSplitter {
 public:
  WordSplitter(std::string_view utf8, Normalization options) : rest_(utf8), options_(options) {}

  /// The next word or punctuation mark, valid until the next call; empty at the end.
  std::string_view next();

 private:
  void normalize_next_stretch();
  void normalize_unicode(std::string_view stretch);

  std::string_view rest_;
  Normalization options_;
  std::string words_;  ///< Normalized, with spaces between them.
  std::size_t position_ = 0;
};

/// As Python's str.lower().
std::string to_lower(std::string_view utf8);

}  // namespace domsweep::text
