#pragma once

#include <optional>
#include <string>
#include <vector>

#include "domsweep/core/files.hpp"

namespace domsweep::hub {

/// The files of a model, in a folder or on the Hugging Face hub.
///
/// Hub files go into the standard cache, in the layout that transformers uses. The cache is asked
/// first, and all files come from the commit that it holds: a study thus keeps its model when the
/// hub's changes, and needs no network the second time.
class ModelFiles {
 public:
  /// `name` is an absolute folder or a hub id.
  explicit ModelFiles(std::string name);

  const std::string& name() const { return name_; }

  /// The files in one of its folders, or with "" the same files.
  ModelFiles within(const std::string& folder) const;

  /// Downloads the file if need be. Empty only if the model is known to have no such file.
  std::optional<fs::path> find(const std::string& name) const;

  /// As `find`, but a missing file is an InputError.
  fs::path get(const std::string& file) const;

  struct Weights {
    fs::path file;                 ///< model.safetensors, or the index of its shards.
    std::vector<fs::path> shards;  ///< Or that one file.
  };
  Weights weights() const;

 private:
  std::optional<fs::path> download(const std::string& file, const std::string& commit) const;
  void confirm_missing(const std::string& file, const std::string& commit) const;
  fs::path listing_of(const std::string& commit) const;

  std::string name_;
  std::string folder_;  ///< Empty, or with its slash.
  fs::path cache_;      ///< Empty for a folder.
};

}  // namespace domsweep::hub
