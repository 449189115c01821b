#include "jobs/outputs/mixture_or_method.hpp"

namespace domsweep::jobs {
namespace {

/// Stored results have it under this name.
std::string conditions_name(const std::string& target) {
  return "footing/" + store::escape_name(target);
}

}  // namespace

store::Record describe_conditions(const Materials& materials) {
  const config::Study& study = materials.study;
  Hasher shared;
  shared.add(study.metric);
  for (const config::Setting& setting : study.train.settings)
    shared.add(Key(materials.learner(setting, 0)).settings());

  store::Record record;
  for (const Target& target : materials.targets) {
    Hasher own = shared;
    for (const RowSet* rows : {&target.train, &target.dev, &target.test}) own.add(rows->key());
    for (const RowSet& source : target.sources) own.add(source.key());
    record[conditions_name(target.name)] = own.digest().hex();
  }
  return record;
}

Table mixture_or_method(const store::Record& results) {
  const Table best = Table::from(results, "grid/best");
  const Table chosen = Table::from(results, "search/chosen");
  std::vector<std::string> columns = chosen.columns();
  columns.insert(columns.end(), {"method", "method_test"});
  Table table(columns);
  for (Table::Row row : chosen.rows()) {
    const auto is_comparable = [&](const Table::Row& other) {
      const Table::Cell& target = chosen.cell(row, "target");
      const std::string conditions = conditions_name(std::get<std::string>(target));
      return best.cell(other, "target") == target &&
             best.cell(other, "budget") == chosen.cell(row, "budget") &&
             results.at("grid/" + conditions) == results.at("search/" + conditions);
    };
    const auto rival = std::ranges::find_if(best.rows(), is_comparable);
    const bool found = rival != best.rows().end();
    row.push_back(found ? best.cell(*rival, "method") : "");
    row.push_back(found ? best.cell(*rival, "test") : blank);
    table.add(std::move(row));
  }
  return table;
}

}  // namespace domsweep::jobs
