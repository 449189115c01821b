#include "domsweep/data/splits.hpp"

#include <algorithm>
#include <array>
#include <span>
#include <utility>

#include "rows_in_use.hpp"

namespace domsweep::data {

void order_and_split(Domain& domain, const config::Split& sizes) {
  std::vector<Row> all = std::exchange(domain.rows, {});
  sort_by_place(all);

  TargetSplits splits;
  const std::array parts{&splits.test, &splits.dev, &splits.train, &splits.model_selection};
  SplitRoom room(sizes);
  std::size_t rows_behind = all.size();
  for (auto first = all.begin(); first != all.end();) {
    const auto end = std::ranges::upper_bound(first, all.end(), first->place, {}, &Row::place);
    const std::optional<std::size_t> part = room.take(end - first);
    for (; first != end; ++first) {
      const auto index = static_cast<RowIndex>(domain.rows.size());
      const bool in_pool = rows_behind-- <= sizes.pool;
      if (in_pool) domain.pool.push_back(index);
      if (part) parts.at(*part)->push_back(index);
      if (in_pool || part) domain.rows.push_back(std::move(*first));
    }
  }
  std::ranges::reverse(domain.pool);
  const std::size_t rows = all.size() + domain.tally.unused;
  domain.tally.unused = rows - domain.rows.size();

  const bool adapts = sizes.target_train == config::all_the_rest;
  const bool enough =
      adapts ? !splits.train.empty()
             : rows >= sizes.test + sizes.dev + sizes.target_train + sizes.model_selection &&
                   !room.has_empty_split();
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
