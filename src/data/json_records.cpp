#include "json_records.hpp"

#include "domsweep/core/error.hpp"
#include "domsweep/core/json.hpp"
#include "domsweep/data/folding.hpp"

namespace domsweep::data {
namespace {

constexpr std::size_t max_document_bytes = std::size_t{1} << 30;

}  // namespace

JsonRecords::JsonRecords(const fs::path& path) : name_(path.string()) {
  if (parser_.allocate(0, max_json_depth) != simdjson::SUCCESS) throw std::bad_alloc();
}

void JsonRecords::for_each(TextFile file, const std::function<bool(Element, std::size_t)>& visit) {
  if (trim(file.peek()).starts_with('[')) {
    const simdjson::dom::array array = parse_whole(file);
    std::size_t number = 1;
    for (auto at = array.begin(); at != array.end() && visit(as_object(*at, number), number); ++at)
      ++number;
    return;
  }
  while (const auto line = file.next_line()) {
    const std::size_t number = file.line_number();
    if (!trim(*line).empty() && !visit(as_object(parse(*line, number), number), number)) return;
  }
}

JsonRecords::Element JsonRecords::parse_whole(TextFile& file) {
  return parse(file.take_rest(max_document_bytes), 1);
}

JsonRecords::Element JsonRecords::parse(std::string_view json, std::size_t line) {
  Element root;
  const simdjson::error_code error = parser_.parse(json.data(), json.size()).get(root);
  if (error == simdjson::DEPTH_ERROR) refuse_deep_json(fmt::format("{}:{}", name_, line));
  if (error != simdjson::SUCCESS) {
    throw InputError("{}:{}: {} is not valid JSON ({}); expected one object a line, or one array",
                     name_, line, quote(json), simdjson::error_message(error));
  }
  return root;
}

JsonRecords::Element JsonRecords::as_object(Element record, std::size_t line) const {
  if (record.is_object()) return record;
  throw InputError("{}:{}: found {}, expected a JSON object", name_, line,
                   quote(simdjson::minify(record)));
}

}  // namespace domsweep::data
