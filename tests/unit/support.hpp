#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <string>

#include "domsweep/core/error.hpp"
#include "domsweep/core/files.hpp"

namespace domsweep {

class ScratchFolder {
 public:
  ScratchFolder() { fs::create_directories(path_); }
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder() {
    std::error_code ignored;
    fs::remove_all(path_, ignored);
  }

  const fs::path& path() const { return path_; }
  fs::path write(const std::string& name, std::string_view bytes) const {
    write_atomically(path_ / name, bytes);
    return path_ / name;
  }
  std::ptrdiff_t file_count() const { return std::distance(fs::directory_iterator(path_), {}); }

 private:
  fs::path path_ = unique_sibling(fs::temp_directory_path() / "domsweep", ".test");
};

/// The message of the InputError that `action` throws.
std::string refusal(const auto& action) {
  try {
    action();
  } catch (const InputError& error) {
    return error.what();
  }
  return "(nothing was refused)";
}

}  // namespace domsweep
