#pragma once

#include <cstdint>
#include <cstdlib>
#include <fstream>

#include "domsweep/core/error.hpp"
#include "domsweep/core/files.hpp"

/// Each harness defines this. Any way out but a return or an InputError is a fault.
void exercise(std::uint8_t choice, std::string_view bytes);

inline const domsweep::fs::path& scratch() {
  static const domsweep::ScratchFolder folder;
  return folder.path();
}

inline domsweep::fs::path saved_as(const std::string& name, std::string_view bytes) {
  std::ofstream(scratch() / name, std::ios::binary) << bytes;
  return scratch() / name;
}

inline void require(bool holds) {
  if (!holds) std::abort();
}
