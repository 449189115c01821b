#pragma once

#include <string>
#include <vector>

namespace domsweep::jobs {

/// What a fine-tuned model's config.json says of its head.
struct SavedHead {
  /// `model` is an absolute folder or a hub id. Throws InputError if it has no head that we know.
  static SavedHead of(const std::string& model);

  static constexpr const char* pairs_key = "trained_on_text_pairs";

  bool needs_pairs = false;  ///< Known only of our own models.
  std::string task;
  std::vector<std::string> labels;  ///< By class number.
};

}  // namespace domsweep::jobs
