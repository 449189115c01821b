// A whole table as one JSON object, as pandas' to_json writes it with the orients columns, index,
// split and table.

#include <regex>

#include "domsweep/core/error.hpp"
#include "domsweep/core/wording.hpp"
#include "formats.hpp"
#include "grid.hpp"
#include "json_cells.hpp"

namespace domsweep::data {
namespace {

class DataFrame final : public Table {
 public:
  DataFrame(const fs::path& path, const config::Domain& domain) : records_(path) {
    where = file = path;
    format = "a pandas data frame";
    TextFile text(path, domain);
    const simdjson::dom::object frame = records_.parse_whole(text);
    if (frame["columns"].is_array()) {
      add_split(frame);
    } else if (frame["schema"].is_object()) {
      for (const simdjson::dom::object record : frame["data"].get_array()) add_record(record);
    } else if (frame.begin().key().find_first_not_of("0123456789") == std::string_view::npos &&
               !has_numbered_keys(frame.begin().value())) {
      for (const auto [index, record] : frame) add_record(record);
    } else {
      add_columns(frame);
    }
  }

  void for_each(const WantedCells& wanted, const Visitor& visit) override {
    std::vector<Cell> cells;
    for (std::size_t row = 0; row < rows_.size(); ++row) {
      cells.assign(names.size(), {});
      for (const auto& [column, value] : rows_[row]) {
        if (wanted.wants(column)) fill_cell(cells[column], value);
      }
      if (!visit(cells, row + 1)) return;
    }
  }

 private:
  struct Value {
    std::size_t column;
    JsonRecords::Element value;
  };

  static bool has_numbered_keys(simdjson::dom::object object) {
    return object.size() > 0 &&
           object.begin().key().find_first_not_of("0123456789") == std::string_view::npos;
  }

  std::size_t number_of(std::string_view name) {
    const auto column = static_cast<std::size_t>(std::ranges::find(names, name) - names.begin());
    if (column == max_columns)
      throw InputError("{}: over {} columns", file, with_commas(max_columns));
    if (column == names.size()) names.emplace_back(name);
    return column;
  }

  void add_record(simdjson::dom::object record) {
    std::vector<Value>& row = rows_.emplace_back();
    for (const auto [name, value] : record) row.push_back({number_of(name), value});
  }

  void add_split(simdjson::dom::object frame) {
    for (const JsonRecords::Element name : frame["columns"].get_array()) {
      Cell cell;
      fill_cell(cell, name);
      names.push_back(cell.text);
    }
    for (const simdjson::dom::array values : frame["data"].get_array()) {
      if (values.size() != names.size()) throw simdjson::simdjson_error(simdjson::INCORRECT_TYPE);
      std::vector<Value>& row = rows_.emplace_back();
      for (const JsonRecords::Element value : values) row.push_back({row.size(), value});
    }
  }

  void add_columns(simdjson::dom::object frame) {
    std::map<std::string_view, std::size_t> by_index;
    for (const auto [name, values] : frame) {
      const std::size_t column = number_of(name);
      for (const auto [index, value] : simdjson::dom::object(values)) {
        const std::size_t row = by_index.emplace(index, rows_.size()).first->second;
        if (row == rows_.size()) rows_.emplace_back();
        rows_[row].push_back({column, value});
      }
    }
  }

  JsonRecords records_;
  std::vector<std::vector<Value>> rows_;
};

}  // namespace

bool looks_like_data_frame(const fs::path& path, const config::Domain& domain) {
  static const std::regex start(
      R"re(^\s*\{\s*("columns"\s*:\s*\[|"schema"\s*:\s*\{|"\d+"\s*:\s*\{|"[^"]*"\s*:\s*\{\s*"\d+"\s*:))re");
  TextFile file(path, domain);
  const bool has_more_records = file.peek().find("\n{") != std::string_view::npos;
  const std::string_view opening = file.peek().substr(0, 200);
  return !has_more_records && std::regex_search(opening.begin(), opening.end(), start);
}

Layout read_data_frame(const fs::path& path, const config::Domain& domain, const RowSink& sink,
                       OtherColumns others) {
  try {
    DataFrame table(path, domain);
    return read_table(table, domain, sink, others);
  } catch (const simdjson::simdjson_error&) {
    throw InputError("{}: found a single JSON object that is not a table; {}", path.string(),
                     json_advice);
  }
}

}  // namespace domsweep::data
