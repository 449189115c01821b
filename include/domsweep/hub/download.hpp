#pragma once

#include <functional>
#include <string>

#include "domsweep/core/files.hpp"

namespace domsweep::hub {

struct Download {
  std::string url;
  fs::path destination;
  std::string sha256;  ///< Empty if unknown.

  /// Throws InputError if the file, which already has its final name in another folder, is damaged.
  std::function<void(const fs::path&)> verify;
};

/// Resumes an earlier attempt if the server's file is still the same. The destination appears only
/// once it is whole and verified. Throws InputError.
void download(const Download& wanted);

}  // namespace domsweep::hub
