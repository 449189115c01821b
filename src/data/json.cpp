#include <simdjson.h>

#include <algorithm>
#include <utility>
#include <vector>

#include "columns.hpp"
#include "domsweep/core/error.hpp"
#include "domsweep/core/wording.hpp"
#include "domsweep/data/folding.hpp"
#include "formats.hpp"
#include "text_file.hpp"

namespace domsweep::data {
namespace {

namespace dom = simdjson::dom;

constexpr std::size_t max_depth = 64;
constexpr std::size_t max_array_bytes = std::size_t{1} << 30;

/// Any one record may lack a field, so the columns are found among this many.
constexpr std::size_t records_to_sample = 100;

class Records {
 public:
  explicit Records(const fs::path& path) : name_(path.string()) {
    if (parser_.allocate(0, max_depth) != simdjson::SUCCESS) throw std::bad_alloc();
  }

  /// Calls `visit(object, line)` until it returns false.
  void for_each(TextFile file, const auto& visit) {
    if (trim(file.peek()).starts_with('[')) {
      const dom::array array = parse(file.take_rest(max_array_bytes), 1);
      std::size_t number = 1;
      for (auto at = array.begin(); at != array.end() && visit(as_object(*at, number), number);
           ++at) {
        ++number;
      }
      return;
    }
    while (const auto line = file.next_line()) {
      const std::size_t number = file.line_number();
      if (!trim(*line).empty() && !visit(as_object(parse(*line, number), number), number)) return;
    }
  }

  /// Empty if it is missing or null.
  std::string field(dom::object record, const std::string& key, std::size_t line) const {
    dom::element value;
    if (record[key].get(value) != simdjson::SUCCESS || value.is_null()) return {};
    if (value.is_string()) return std::string(value.get_string().value());
    if (!value.is_array() && !value.is_object()) return simdjson::minify(value);
    throw InputError("{}:{}: {} holds {}, expected text or a number", name_, line, quote(key),
                     quote(simdjson::minify(value)));
  }

 private:
  dom::element parse(std::string_view json, std::size_t line) {
    dom::element root;
    const simdjson::error_code error = parser_.parse(json.data(), json.size()).get(root);
    if (error == simdjson::DEPTH_ERROR) {
      throw InputError("{}:{}: JSON is nested over {} levels deep", name_, line, max_depth);
    }
    if (error != simdjson::SUCCESS) {
      throw InputError("{}:{}: {} is not valid JSON ({}); expected one object a line, or one array",
                       name_, line, quote(json), simdjson::error_message(error));
    }
    return root;
  }

  dom::object as_object(dom::element record, std::size_t line) const {
    if (record.is_object()) return record.get_object().value();
    throw InputError("{}:{}: found {}, expected a JSON object", name_, line,
                     quote(simdjson::minify(record)));
  }

  std::string name_;
  dom::parser parser_;
};

}  // namespace

void read_json(const fs::path& path, const config::Domain& domain, const RowSink& sink) {
  Records records(path);
  std::vector<std::string> keys;
  std::size_t sampled = 0;
  records.for_each(TextFile(path, domain), [&](dom::object record, std::size_t /*line*/) {
    for (const auto field : record) {
      if (std::ranges::find(keys, field.key) == keys.end()) keys.emplace_back(field.key);
    }
    return ++sampled < records_to_sample;
  });
  if (sampled == 0) return;

  const Columns columns = find_columns(keys, domain, path.string());
  records.for_each(TextFile(path, domain), [&](dom::object record, std::size_t line) {
    sink({.text = records.field(record, keys[columns.text], line),
          .label = records.field(record, keys[columns.label], line),
          .line = line});
    return true;
  });
}

}  // namespace domsweep::data
