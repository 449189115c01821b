#pragma once

#include <optional>
#include <string>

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

  /// Downloads the file if need be. Empty if the model has no such file.
  std::optional<fs::path> find(const std::string& file) const;

  /// As `find`, but a missing file is an InputError.
  fs::path get(const std::string& file) const;

 private:
  std::optional<fs::path> download(const std::string& file, const std::string& commit) const;

  std::string name_;
  fs::path cache_;  ///< Empty for a folder.
};

}  // namespace domsweep::hub
