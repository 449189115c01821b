#include "jobs/outputs/mixture_or_method.hpp"

#include "jobs/outputs/variants.hpp"

namespace domsweep::jobs {
namespace {

/// Where results.h5 keeps a target's digest of conditions. The name is part of the format.
std::string conditions_name(const std::string& target) {
  return "footing/" + store::escape_name(target);
}

/// The method that is best on dev, its test score and its collapsed runs.
Table::Row rival_of(const Table::Cell& target, const Table::Cell& budget, const std::string& search,
                    const store::Record& results) {
  const std::string conditions = conditions_name(std::get<std::string>(target));
  for (const std::string& grid : variant_groups(results, "grid")) {
    const Table best = Table::from(results, grid + "best");
    const Table runs = Table::from(results, grid + "scores");
    const auto is_cell = [&](const Table& table, const Table::Row& row) {
      return table.cell(row, "target") == target && table.cell(row, "budget") == budget;
    };
    const auto row = std::ranges::find_if(best.rows(), std::bind_front(is_cell, std::cref(best)));
    if (row == best.rows().end() ||
        results.at(grid + conditions) != results.at(search + conditions))
      continue;
    const Table::Cell& method = best.cell(*row, "method");
    const auto has_collapsed = [&](const Table::Row& run) {
      return is_cell(runs, run) && runs.cell(run, "method") == method &&
             runs.cell(run, "status") == Table::Cell("collapsed");
    };
    return {method, best.cell(*row, "test"),
            whole(std::ranges::count_if(runs.rows(), has_collapsed))};
  }
  return {"", blank, whole(0)};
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
  Table all;
  for (const std::string& search : variant_groups(results, "search")) {
    const Table chosen = Table::from(results, search + "chosen");
    std::vector<std::string> columns = chosen.columns();
    columns.insert(columns.end(), {"method", "method_test", "method_collapsed"});
    Table table(columns);
    for (Table::Row row : chosen.rows()) {
      std::ranges::move(
          rival_of(chosen.cell(row, "target"), chosen.cell(row, "budget"), search, results),
          std::back_inserter(row));
      table.add(std::move(row));
    }
    all.append(Table::from(results, search + "axes"), table);
  }
  return all;
}

}  // namespace domsweep::jobs
