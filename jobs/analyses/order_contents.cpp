#include <algorithm>
#include <numeric>
#include <ranges>

#include "domsweep/stats/spans.hpp"
#include "jobs/analyses/orders.hpp"
#include "jobs/planning/add_ranking.hpp"

namespace domsweep::jobs {
namespace {

/// What a row counts towards: its label, its length, or the type of each of its entities.
using Kinds = std::function<std::vector<std::string>(const data::Row&)>;

Table list_orders(const OrderTasks& tasks, const OrderProgress& progress) {
  const data::Corpus& corpus = tasks.materials().corpus;
  std::vector<const Line*> lines;
  for (const Line& line : progress.lines()) {
    if (!line.is_transfer && line.method != acquire::random_method) lines.push_back(&line);
  }
  std::ranges::sort(lines, {},
                    [](const Line* line) { return std::tie(line->method, line->origin); });

  Table table({"method", "seed", "round", "domain", "id", "file", "line"});
  for (const Line* line : lines) {
    for (std::size_t place = 0; place < line->order.size(); ++place) {
      const RowRef& ref = tasks.pool()[line->order[place]];
      const data::Domain& domain = corpus.domains[ref.domain];
      const data::Row& row = ref.in(corpus);
      table.add({line->method, whole(line->origin), whole(1 + (place / tasks.shape().batch)),
                 domain.name, row.code(), domain.files[row.file], whole(row.line)});
    }
  }
  return table;
}

/// In percent of the labelled rows after each round. Those of the test set have the method "test".
Table shares_along(const OrderTasks& tasks, const OrderProgress& progress,
                   const std::vector<std::string>& names, const Kinds& kinds_of) {
  const Materials& materials = tasks.materials();
  Table table({"method", "rows", "kind", "share"});
  const auto add = [&](const std::string& method, const RowList& rows) {
    std::map<std::string, double> counts;
    double total = 0;
    for (const data::Row* row : rows) {
      for (const std::string& kind : kinds_of(*row)) {
        ++counts[kind];
        ++total;
      }
    }
    for (const std::string& name : names)
      table.add_rounded(
          {method, whole(rows.size()), name, 100 * counts[name] / std::max(total, 1.0)});
  };

  for (const Line* line : progress.examples()) {
    RowList rows = tasks.target().train.list();
    add(line->method, rows);
    for (std::size_t place = 0; place < line->order.size();) {
      rows.push_back(&tasks.pool()[line->order[place]].in(materials.corpus));
      if (++place % tasks.shape().batch == 0) add(line->method, rows);
    }
  }
  add("test", tasks.target().test.list());
  return table;
}

Table label_shares(const OrderTasks& tasks, const OrderProgress& progress) {
  const std::vector<std::string>& labels = tasks.materials().corpus.labels;
  if (tasks.materials().study.task.of_label_sets()) {
    return shares_along(tasks, progress, labels, [&](const data::Row& row) {
      std::vector<std::string> own(row.classes.size());
      std::ranges::transform(row.classes, own.begin(),
                             [&](std::size_t each) { return labels[each]; });
      return own;
    });
  }
  if (!tasks.materials().study.task.of_tags())
    return shares_along(tasks, progress, labels,
                        [](const data::Row& row) { return std::vector{row.label}; });

  const auto types_in = [&](const auto& tags) {
    std::vector<std::string> types;
    for (const std::size_t tag : tags) {
      if (stats::opens_entity(labels[tag])) types.emplace_back(stats::entity_type(labels[tag]));
    }
    return types;
  };
  return shares_along(tasks, progress, types_in(std::views::iota(std::size_t{0}, labels.size())),
                      [&](const data::Row& row) { return types_in(row.tags); });
}

Table length_shares(const OrderTasks& tasks, const OrderProgress& progress) {
  if (tasks.materials().study.task.of_images()) return Table();
  const acquire::LengthBins bins(
      lengths_of(visible_rows(tasks.materials(), tasks.target()).texts().inputs()),
      tasks.materials().study.order.bin_share);
  std::vector<std::string> names(bins.size());
  for (std::size_t bin = 0; bin < names.size(); ++bin) names[bin] = bins.name(bin);
  return shares_along(tasks, progress, names, [&](const data::Row& row) {
    return std::vector{names[bins.of(lengths_of(inputs_of({&row})).front())]};
  });
}

void add_map_tables(const OrderTasks& tasks, const OrderProgress& progress, const Map& map,
                    Reduction& reduction) {
  const std::size_t warm = tasks.target().train.size();
  Table points({"point", "role", "pca_x", "pca_y", "tsne_x", "tsne_y"});
  for (std::size_t point = 0; point < map.pca.rows(); ++point) {
    Table::Row row{whole(point), point < warm ? "warm start" : "pool"};
    for (const Matrix* places : {&map.pca, &map.tsne}) {
      for (const double coordinate : places->row(point)) row.emplace_back(coordinate);
    }
    points.add_rounded(row);
  }

  Table batches({"method", "round", "point"});
  const std::size_t batch = tasks.shape().batch;
  for (const Line* line : progress.examples()) {
    for (std::size_t place = 0; place < std::min(line->order.size(), batches_mapped * batch);
         ++place) {
      const auto found = std::ranges::equal_range(map.rows, line->order[place]);
      if (!found.empty())
        batches.add({line->method, whole(1 + (place / batch)),
                     whole(warm + (found.begin() - map.rows.begin()))});
    }
  }
  reduction.tables.insert({{"map", points}, {"mapped_batches", batches}});
}

}  // namespace

void analyse_order_contents(const OrderTasks& tasks, const OrderProgress& progress,
                            Reduction& reduction) {
  reduction.tables.insert({{"orders", list_orders(tasks, progress)},
                           {"label_shares", label_shares(tasks, progress)},
                           {"length_shares", length_shares(tasks, progress)}});
  if (progress.map()) add_map_tables(tasks, progress, *progress.map(), reduction);
}

}  // namespace domsweep::jobs
