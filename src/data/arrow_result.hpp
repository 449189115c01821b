#pragma once

#include <arrow/result.h>

#include <utility>

#include "domsweep/core/error.hpp"
#include "domsweep/core/files.hpp"

namespace domsweep::data {

template <class T>
T unwrap(arrow::Result<T> result, const fs::path& path) {
  if (!result.ok()) throw InputError("{}: {}", path.string(), result.status().message());
  return std::move(result).ValueUnsafe();
}

}  // namespace domsweep::data
