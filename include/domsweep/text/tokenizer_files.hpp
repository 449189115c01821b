#pragma once

#include <functional>
#include <optional>

#include "domsweep/core/json.hpp"
#include "domsweep/text/tokenizer.hpp"

namespace domsweep::text {

/// What transformers makes of a model's tokenizer files together. Its BERT and RoBERTa classes keep
/// only the vocabulary of tokenizer.json, and take the rest from tokenizer_config.json.
struct TokenizerFiles {
  /// Gives the path of a model's file, if it has one by that name.
  using Finder = std::function<std::optional<fs::path>(const std::string&)>;

  /// With `space_before_text`, byte-level BPE reads a text's first word as it does the others.
  static TokenizerFiles read(const std::string& model, const Finder& find,
                             bool space_before_text = false);

  std::unique_ptr<Tokenizer> make() const;

  Json tokenizer;  ///< A tokenizer.json with all the other files' settings applied.
  Json config;     ///< A tokenizer_config.json that agrees with it, but for the length.
  fs::path file;   ///< The one that held the vocabulary.
  Digest digest;   ///< That of tokenizer.json, if the other files change nothing.
  std::size_t max_length = SIZE_MAX;
};

/// Some files write "no limit" as 1e30.
std::size_t length_limit(const Json& length);

}  // namespace domsweep::text
