#include <algorithm>

#include "columns.hpp"
#include "domsweep/core/error.hpp"
#include "domsweep/core/wording.hpp"
#include "formats.hpp"
#include "json_records.hpp"
#include "label_studio.hpp"
#include "tags.hpp"

namespace domsweep::data {
namespace {

using Element = JsonRecords::Element;

/// Any one record may lack a field, so the columns are found among this many.
constexpr std::size_t records_to_sample = 100;

class JsonTable {
 public:
  JsonTable(const fs::path& path, const config::Domain& domain) : path_(path), domain_(domain) {}

  void read(const RowSink& sink) {
    if (!find_keys()) return;
    if (has("context") && (has("qas") || has("answers")) && domain_.text.index() == 0) {
      throw InputError(
          "{}: this holds questions; put task = \"qa\" at the top of the config, or give --task qa",
          path_.string());
    }
    const bool annotated = are_tasks_ && domain_.labels != config::Labels::ignored;
    config::Domain plain = domain_;
    if (annotated) plain.labels = config::Labels::ignored;
    const Columns columns = find_columns(keys_, plain, path_.string());
    std::vector<std::string> cells(columns.size());
    for_each([&](Element record, Element fields) {
      for (std::size_t i = 0; i < columns.size(); ++i) cells[i] = cell(fields, columns[i]);
      const RawRow row = make_row(columns, cells, line_);
      annotated ? read_annotations(record, row, domain_, path_, sink) : sink(row);
      return true;
    });
  }

 private:
  bool has(std::string_view key) const { return std::ranges::count(keys_, key) > 0; }

  void for_each(const std::function<bool(Element record, Element fields)>& visit) {
    try {
      records_.for_each(TextFile(path_, domain_), [&](Element record, std::size_t line) {
        are_tasks_ |= line_ == 0 && record["data"].is_object() && record["annotations"].is_array();
        line_ = line;
        return visit(record, are_tasks_ ? record["data"].value() : record);
      });
    } catch (const simdjson::simdjson_error&) {
      throw InputError("{}:{}: not a task as Label Studio exports it", path_.string(), line_);
    }
  }

  bool find_keys() {
    std::size_t sampled = 0;
    for_each([&](Element /*record*/, Element fields) {
      for (const auto entry : simdjson::dom::object(fields)) {
        if (!has(entry.key)) keys_.emplace_back(entry.key);
      }
      return ++sampled < records_to_sample;
    });
    return sampled > 0;
  }

  static std::string joined(Element list) {
    std::string words;
    for (const Element item : list.get_array())
      append_word(words, item.is_string() ? std::string(item.get_string().value())
                                          : simdjson::minify(item));
    return words;
  }

  /// Empty if it is missing or null.
  std::string cell(Element fields, const Column& column) const {
    const std::string& key = keys_[column.index];
    Element value;
    if (fields[key].get(value) != simdjson::SUCCESS || value.is_null()) return {};
    if (value.is_string()) return std::string(value.get_string().value());
    const bool spans = column.field == &RawRow::label && value.at_pointer("/0/start").is_number() &&
                       (domain_.of_questions() || domain_.of_tags());
    if (domain_.of_tags() && value.is_array() && !spans) return joined(value);
    if (spans || (!value.is_array() && !value.is_object())) return simdjson::minify(value);
    throw InputError("{}:{}: {} holds {}, expected text or a number", path_.string(), line_,
                     quote(key), quote(simdjson::minify(value)));
  }

  const fs::path& path_;
  const config::Domain& domain_;
  JsonRecords records_{path_};
  std::vector<std::string> keys_;
  bool are_tasks_ = false;  ///< Of Label Studio.
  std::size_t line_ = 0;
};

}  // namespace

void read_json(const fs::path& path, const config::Domain& domain, const RowSink& sink) {
  JsonTable(path, domain).read(sink);
}

}  // namespace domsweep::data
