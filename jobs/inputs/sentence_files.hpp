#pragma once

#include <optional>
#include <string>

#include "domsweep/hub/model_files.hpp"
#include "domsweep/nn/sentence_encoder.hpp"

namespace domsweep::jobs {

/// What sentence-transformers' own files say of a model. Anything else in them that would change
/// its vectors is refused.
struct SentenceFiles {
  static SentenceFiles read(const hub::ModelFiles& files);

  /// Throws InputError for what cannot be followed with this width and prefix.
  void require_supported(std::int64_t width, const std::string& prefix) const;

  hub::ModelFiles encoder;  ///< Older models keep it in a folder of its own.
  nn::Pooling pooling;
  std::optional<std::size_t> max_length;  ///< Otherwise it is the tokenizer's.
  bool lowercase_first = false;
  std::string default_prompt;
  bool pools_prompt = true;
  std::optional<std::int64_t> dimensions_kept;
};

}  // namespace domsweep::jobs
