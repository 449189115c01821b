#include "jobs/planning/imported_rankings.hpp"

#include <ranges>

#include "domsweep/core/wording.hpp"

namespace domsweep::jobs {

void require_imported_rows(const Materials& materials) {
  const config::Study& study = materials.study;
  for (const std::string& name : study.grid.rankings | std::views::keys) {
    for (const Target& target : materials.targets) {
      for (const std::size_t seed : study.seeds)
        materials.imported_ranking(name).require_rows(target, seed, study.grid.budgets.back());
    }
  }
}

std::vector<std::string> describe_unranked_rows(const Materials& materials) {
  std::vector<std::string> lines;
  for (const std::string& name : materials.study.grid.rankings | std::views::keys) {
    std::size_t ranked = 0;
    std::size_t offered = 0;
    for (const Target& target : materials.targets) {
      ranked +=
          materials.imported_ranking(name).count_ranked(target, materials.study.seeds.front());
      offered += target.pool_size();
    }
    if (ranked == offered) continue;
    lines.push_back(
        fmt::format("The imported file of {} ranks {} of the pools' {}; the others come last.",
                    name, with_commas(ranked), count_of(offered, "row")));
  }
  return lines;
}

}  // namespace domsweep::jobs
