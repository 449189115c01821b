#include "json_records.hpp"

#include <algorithm>
#include <tuple>

#include "domsweep/core/error.hpp"
#include "domsweep/core/json.hpp"
#include "domsweep/data/folding.hpp"
#include "python_literals.hpp"

namespace domsweep::data {
namespace {

constexpr std::size_t max_document_bytes = std::size_t{1} << 30;

/// The offset of the first syntax error, which simdjson does not report.
std::size_t find_fault(std::string_view json) {
  try {
    std::ignore = Json::parse(json, [](const auto&... /*event*/) { return false; });
  } catch (const Json::parse_error& error) {
    return std::min(error.byte - 1, json.size());
  } catch (const Json::out_of_range&) {
    return 0;
  }
  return 0;
}

}  // namespace

JsonRecords::JsonRecords(const fs::path& path) : name_(path.string()) {
  parser_.number_as_string(true);  // For ids too long for 64 bits.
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
  if (json.size() > max_document_bytes) refuse_long_record(name_, line, "the record");
  Element root;
  simdjson::error_code error = parser_.parse(json.data(), json.size()).get(root);
  // Python writes these for numbers, though JSON has neither.
  if (error != simdjson::SUCCESS && (json.find("NaN") != std::string_view::npos ||
                                     json.find("Infinity") != std::string_view::npos)) {
    if (const auto with_nulls = python_to_json(json))
      error = parser_.parse(simdjson::padded_string(*with_nulls)).get(root);
  }
  if (error == simdjson::DEPTH_ERROR) refuse_deep_json(fmt::format("{}:{}", name_, line));
  if (error != simdjson::SUCCESS) {
    constexpr std::size_t bytes_before = 30;
    const std::size_t fault = find_fault(json);
    throw InputError("{}:{}: not valid JSON near {}; {}", name_,
                     line + std::ranges::count(json.substr(0, fault), '\n'),
                     quote(json.substr(fault - std::min(fault, bytes_before))), json_advice);
  }
  return root;
}

JsonRecords::Element JsonRecords::as_object(Element record, std::size_t line) const {
  if (record.is_object()) return record;
  throw InputError("{}:{}: found {}, expected a JSON object; {}", name_, line,
                   quote(simdjson::minify(record)), json_advice);
}

}  // namespace domsweep::data
