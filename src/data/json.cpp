// JSON lines, or one array of objects.

#include <algorithm>

#include "domsweep/core/error.hpp"
#include "domsweep/core/wording.hpp"
#include "formats.hpp"
#include "grid.hpp"
#include "json_cells.hpp"
#include "label_studio.hpp"

namespace domsweep::data {
namespace {

class JsonTable final : public Table {
 public:
  JsonTable(const fs::path& path, const config::Domain& domain) : domain_(domain), records_(path) {
    where = file = path;
    // Any one record may lack a field, such as a label that is not given yet.
    constexpr std::size_t records_to_sample = 10'000;
    std::size_t sampled = 0;
    for_each({},
             [&](auto /*cells*/, std::size_t /*line*/) { return ++sampled < records_to_sample; });
    format = are_tasks_ ? "Label Studio's JSON" : "JSON";

    const auto has = [&](const char* key) { return numbers_.contains(key); };
    if (has("context") && (has("qas") || has("answers")) && domain.text.index() == 0 &&
        !domain.of_questions()) {
      throw InputError(
          "{}: this holds questions; put task = \"qa\" at the top of the config, or give --task qa",
          file);
    }
  }

  void for_each(const WantedCells& wanted, const Visitor& visit) override {
    try {
      records_.for_each(
          TextFile(file, domain_), [&](JsonRecords::Element record, std::size_t line) {
            are_tasks_ |= line_ == 0 && is_label_studio_task(record);
            line_ = line;
            record_ = record;
            for (Cell& cell : cells_) cell = {};
            for (const auto [key, value] :
                 simdjson::dom::object(are_tasks_ ? record["data"].value() : record)) {
              const std::size_t column = number_of(key);
              if (wanted.wants(column)) fill_cell(cells_[column], value);
            }
            return visit(cells_, line);
          });
    } catch (const simdjson::simdjson_error&) {
      throw InputError("{}:{}: not a task as Label Studio exports it", file, line_);
    }
  }

  bool adds_labels() const override {
    return are_tasks_ && domain_.labels != config::Labels::ignored;
  }

  void hand_on(const RawRow& row, const RowSink& sink) override {
    adds_labels() ? read_annotations(record_, row, domain_, file, sink) : sink(row);
  }

 private:
  std::size_t number_of(std::string_view key) {
    if (const auto found = numbers_.find(key); found != numbers_.end()) return found->second;
    if (names.size() == max_columns)
      throw InputError("{}:{}: over {} different keys", file, line_, with_commas(max_columns));
    names.emplace_back(key);
    cells_.emplace_back();
    return numbers_.emplace(key, names.size() - 1).first->second;
  }

  const config::Domain& domain_;
  JsonRecords records_;
  std::map<std::string, std::size_t, std::less<>> numbers_;
  std::vector<Cell> cells_;
  JsonRecords::Element record_;
  bool are_tasks_ = false;  ///< Of Label Studio.
  std::size_t line_ = 0;
};

}  // namespace

Layout read_json(const fs::path& path, const config::Domain& domain, const RowSink& sink,
                 OtherColumns others) {
  if (looks_like_data_frame(path, domain)) return read_data_frame(path, domain, sink, others);
  JsonTable table(path, domain);
  return read_table(table, domain, sink, others);
}

}  // namespace domsweep::data
