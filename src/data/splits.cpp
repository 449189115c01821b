#include "domsweep/data/splits.hpp"

#include <algorithm>
#include <array>
#include <span>
#include <tuple>
#include <utility>

namespace domsweep::data {
namespace {

/// Each run of rows that share this, in order.
std::vector<std::span<Row>> group_by(std::span<Row> rows, Digest Row::* key) {
  std::vector<std::span<Row>> groups;
  while (!rows.empty()) {
    const auto end =
        std::ranges::find_if(rows, [&](const Row& row) { return row.*key != rows[0].*key; });
    groups.emplace_back(rows.begin(), end);
    rows = rows.subspan(groups.back().size());
  }
  return groups;
}

void count_duplicates(std::span<const std::span<Row>> groups, Tally& tally) {
  for (const std::span<Row> group : groups) {
    tally.repeats += group.size() - 1;
    const auto differs = [&](const Row& row) {
      return row.label != group[0].label || row.answers != group[0].answers;
    };
    if (std::ranges::any_of(group, differs)) ++tally.conflicting;
  }
}

}  // namespace

void order_and_split(Domain& domain, const config::Split& sizes) {
  std::vector<Row> all = std::exchange(domain.rows, {});
  std::ranges::stable_sort(all, {}, [](const Row& row) {
    return std::tie(row.place, row.text_digest, row.label, row.answers, row.answer);
  });
  const std::vector<std::span<Row>> groups = group_by(all, &Row::place);
  count_duplicates(all.front().passage ? group_by(all, &Row::text_digest) : groups, domain.tally);

  struct Part {
    std::vector<RowIndex>& rows;
    std::size_t size;
  };
  TargetSplits splits;
  const std::array parts{Part{splits.test, sizes.test}, Part{splits.dev, sizes.dev},
                         Part{splits.train, sizes.target_train},
                         Part{splits.model_selection, sizes.model_selection}};
  std::size_t rows_behind = all.size();
  for (const std::span<Row> group : groups) {
    domain.places.push_back(group[0].place);
    const auto* part = std::ranges::find_if(
        parts, [&](const Part& each) { return each.rows.size() + group.size() <= each.size; });
    for (Row& row : group) {
      const auto index = static_cast<RowIndex>(domain.rows.size());
      const bool in_pool = rows_behind-- <= sizes.pool;
      if (in_pool) domain.pool.push_back(index);
      if (part != parts.end()) part->rows.push_back(index);
      if (in_pool || part != parts.end()) domain.rows.push_back(std::move(row));
    }
  }
  std::ranges::reverse(domain.pool);
  domain.tally.unused = all.size() - domain.rows.size();

  const bool adapts = sizes.target_train == config::all_the_rest;
  const bool enough =
      adapts ? !splits.train.empty()
             : all.size() >= sizes.test + sizes.dev + sizes.target_train + sizes.model_selection &&
                   std::ranges::none_of(
                       parts, [](const Part& part) { return part.size > 0 && part.rows.empty(); });
  if (enough) domain.as_target = std::move(splits);
}

std::vector<RowIndex> pool_positions_for(const Domain& target, const Domain& source) {
  std::vector<bool> is_in_a_split(source.rows.size());
  if (&source == &target) {
    const auto& [test, dev, train, model_selection] = *target.as_target;
    for (const auto* split : {&test, &dev, &train, &model_selection}) {
      for (const RowIndex row : *split) is_in_a_split[row] = true;
    }
  }

  std::vector<RowIndex> positions;
  for (RowIndex position = 0; position < source.pool.size(); ++position) {
    const RowIndex row = source.pool[position];
    if (&source == &target ? !is_in_a_split[row] : !target.has_text_of(source.rows[row]))
      positions.push_back(position);
  }
  return positions;
}

}  // namespace domsweep::data
