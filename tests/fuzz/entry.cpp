#include "harness.hpp"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  if (size == 0) return 0;
  try {
    exercise(data[0], {reinterpret_cast<const char*>(data) + 1, size - 1});
  } catch (const domsweep::InputError&) {  // NOLINT(bugprone-empty-catch): a refusal is right.
  }
  return 0;
}
