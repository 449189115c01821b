#pragma once

#include <simdjson.h>

#include "domsweep/data/readers.hpp"
#include "text_file.hpp"

namespace domsweep::data {

inline constexpr std::string_view json_advice =
    "write one object a line, as pandas' to_json(orient=\"records\", lines=True) does, or one "
    "array of them";

/// The objects of a file of JSON lines, or of one array. An element is valid until the next is
/// parsed.
class JsonRecords {
 public:
  using Element = simdjson::dom::element;

  explicit JsonRecords(const fs::path& path);

  /// Calls `visit(object, line)` until it returns false.
  void for_each(TextFile file, const std::function<bool(Element, std::size_t)>& visit);

  Element parse(std::string_view json, std::size_t line);
  Element parse_whole(TextFile& file);

 private:
  Element as_object(Element record, std::size_t line) const;

  std::string name_;
  simdjson::dom::parser parser_;
};

}  // namespace domsweep::data
