#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <string>

#include "domsweep/core/error.hpp"
#include "domsweep/core/files.hpp"

namespace domsweep {

struct TestFolder : ScratchFolder {
  fs::path write(const std::string& name, std::string_view bytes) const {
    write_atomically(path() / name, bytes);
    return path() / name;
  }
  std::ptrdiff_t file_count() const { return std::distance(fs::directory_iterator(path()), {}); }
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
