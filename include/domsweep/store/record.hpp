#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <variant>
#include <vector>

#include "domsweep/core/error.hpp"
#include "domsweep/core/matrix.hpp"

namespace domsweep::store {

/// An HDF5 external link to the root of another file, relative to the one that holds it.
struct Link {
  std::string file;

  bool operator==(const Link&) const = default;
};

using Integers = std::vector<std::int64_t>;
using Value = std::variant<std::int64_t, double, std::string, Integers, std::vector<float>,
                           std::vector<double>, std::vector<std::string>, Matrix, Link>;

/// Named values: what a task gives, and what an HDF5 file holds. A "/" in a name makes a group.
using Record = std::map<std::string, Value>;

template <class T>
const T& field(const Record& record, const char* name) {
  const auto found = record.find(name);
  const T* value = found == record.end() ? nullptr : std::get_if<T>(&found->second);
  if (value == nullptr) throw Error("a stored result has no usable '{}'", name);
  return *value;
}

/// Any text as one part of a name: "%", "/" and a lone "." are percent-encoded.
std::string escape_name(std::string_view text);

}  // namespace domsweep::store
