#pragma once

#include <nlohmann/json.hpp>

#include <string_view>

#include "domsweep/core/error.hpp"
#include "domsweep/core/files.hpp"

namespace domsweep {

using Json = nlohmann::json;

inline constexpr int max_json_depth = 64;

/// Returns `interpret(document)`. Bad syntax, a missing key or a value of the wrong type becomes an
/// InputError that names `source`.
auto interpret_json(std::string_view text, const fs::path& source, const auto& interpret) {
  const auto limit_depth = [&](int depth, Json::parse_event_t /*event*/, Json& /*value*/) {
    if (depth <= max_json_depth) return true;
    throw InputError("{}: JSON is nested over {} levels deep", source.string(), max_json_depth);
  };
  try {
    return interpret(Json::parse(text, limit_depth));
  } catch (const Json::exception& error) {
    throw InputError("{}: {}", source.string(), error.what());
  }
}

auto interpret_json_file(const fs::path& file, const auto& interpret) {
  return interpret_json(MappedFile(file).bytes(), file, interpret);
}

}  // namespace domsweep
