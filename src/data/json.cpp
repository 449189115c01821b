#include <algorithm>

#include "columns.hpp"
#include "domsweep/core/error.hpp"
#include "formats.hpp"
#include "json_records.hpp"

namespace domsweep::data {
namespace {

using Element = JsonRecords::Element;

/// Any one record may lack a field, so the columns are found among this many.
constexpr std::size_t records_to_sample = 100;

/// Empty if it is missing or null.
std::string field(Element record, const std::string& key, const fs::path& path, std::size_t line) {
  Element value;
  if (record[key].get(value) != simdjson::SUCCESS || value.is_null()) return {};
  if (value.is_string()) return std::string(value.get_string().value());
  if (!value.is_array() && !value.is_object()) return simdjson::minify(value);
  throw InputError("{}:{}: {} holds {}, expected text or a number", path.string(), line, quote(key),
                   quote(simdjson::minify(value)));
}

}  // namespace

void read_json(const fs::path& path, const config::Domain& domain, const RowSink& sink) {
  JsonRecords records(path);
  std::vector<std::string> keys;
  std::size_t sampled = 0;
  records.for_each(TextFile(path, domain), [&](Element record, std::size_t /*line*/) {
    for (const auto entry : simdjson::dom::object(record)) {
      if (std::ranges::find(keys, entry.key) == keys.end()) keys.emplace_back(entry.key);
    }
    return ++sampled < records_to_sample;
  });
  if (sampled == 0) return;
  if (std::ranges::count(keys, "qas") + std::ranges::count(keys, "answers") > 0 &&
      std::ranges::count(keys, "context") > 0 && domain.text.index() == 0) {
    throw InputError("{}: this holds questions; put task = \"qa\" at the top of the config",
                     path.string());
  }

  const Columns columns = find_columns(keys, domain, path.string());
  records.for_each(TextFile(path, domain), [&](Element record, std::size_t line) {
    sink({.text = field(record, keys[columns.text], path, line),
          .label = field(record, keys[columns.label], path, line),
          .line = line});
    return true;
  });
}

}  // namespace domsweep::data
