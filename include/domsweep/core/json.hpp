#pragma once

#include <cmath>
#include <concepts>
#include <limits>
#include <nlohmann/json.hpp>
#include <stdexcept>
#include <string_view>
#include <utility>

#include "domsweep/core/error.hpp"
#include "domsweep/core/files.hpp"
#include "domsweep/core/wording.hpp"

namespace domsweep {

/// The library casts any number to any integer type. This refuses one that the type cannot hold.
template <class T, class = void>
struct ExactConversion : nlohmann::adl_serializer<T> {};

template <std::integral T>
  requires(!std::same_as<T, bool>)
struct ExactConversion<T> : nlohmann::adl_serializer<T> {
  static void from_json(const auto& json, T& value) {
    using Limits = std::numeric_limits<T>;
    static_assert(std::numeric_limits<long double>::digits >= Limits::digits);
    const long double number = json.is_number() ? json.template get<long double>() : NAN;
    if (number != std::trunc(number) || number < Limits::min() || number > Limits::max()) {
      throw std::range_error(fmt::format("found {}, expected a whole number from {} to {}",
                                         quote(json.dump()), Limits::min(), Limits::max()));
    }
    value = static_cast<T>(number);
  }
};

using Json = nlohmann::basic_json<std::map, std::vector, std::string, bool, std::int64_t,
                                  std::uint64_t, double, std::allocator, ExactConversion>;

inline constexpr int max_json_depth = 64;

[[noreturn]] inline void refuse_deep_json(std::string_view where) {
  throw InputError("{}: JSON is nested over {} levels deep", where, max_json_depth);
}

/// Returns `work()`. Bad syntax, a missing key or a value of the wrong type or size becomes an
/// InputError that names `source`.
auto blaming_json_errors_on(const fs::path& source, const auto& work) {
  try {
    return work();
  } catch (const Json::exception& error) {
    throw InputError("{}: {}", source.string(), error.what());
  } catch (const std::range_error& error) {
    throw InputError("{}: {}", source.string(), error.what());
  }
}

/// Returns `interpret(document)`, with errors as above.
auto interpret_json(std::string_view text, const fs::path& source, const auto& interpret) {
  const auto limit_depth = [&](int depth, Json::parse_event_t /*event*/, Json& /*value*/) {
    if (depth > max_json_depth) refuse_deep_json(source.native());
    return true;
  };
  return blaming_json_errors_on(source, [&] { return interpret(Json::parse(text, limit_depth)); });
}

auto interpret_json_file(const fs::path& file, const auto& interpret) {
  return interpret_json(MappedFile(file).bytes(), file, interpret);
}

/// Bytes that are not UTF-8, as a file's name may have, are replaced.
std::string dump_json(const auto& json, int indent = -1) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

}  // namespace domsweep
