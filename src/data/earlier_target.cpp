#include "domsweep/data/earlier_target.hpp"

#include <algorithm>
#include <set>

#include "domsweep/core/error.hpp"
#include "domsweep/core/files.hpp"
#include "domsweep/core/wording.hpp"

namespace domsweep::data {
namespace {

bool is_same_or_copy(const fs::path& one, const fs::path& other) {
  if (!fs::is_regular_file(one) || !fs::is_regular_file(other)) return one == other;
  return fs::equivalent(one, other) || MappedFile(one).bytes() == MappedFile(other).bytes();
}

std::size_t count_shared(const config::EarlierTarget& earlier, const Domain& target) {
  std::set<std::int64_t> ids(earlier.ids.begin(), earlier.ids.end());
  return std::ranges::count_if(target.rows, [&](const Row& row) { return ids.erase(row.id()); });
}

bool is_earlier_target(const config::EarlierTarget& earlier, const Domain& target,
                       bool has_work_to_lose) {
  const std::size_t shared = count_shared(earlier, target);
  std::vector<std::string> still_there = earlier.files;
  std::erase_if(still_there, [](const std::string& file) { return !fs::exists(file); });
  if (still_there.empty()) return 2 * shared >= std::min(earlier.ids.size(), target.rows.size());

  const bool is_in_place =
      std::ranges::find_first_of(still_there, target.files, is_same_or_copy) != still_there.end();
  return is_in_place && (shared > 0 || !has_work_to_lose);
}

}  // namespace

void require_same_target(const config::Select& select, const Domain& target) {
  if (select.earlier_targets.empty() ||
      std::ranges::any_of(select.earlier_targets, [&](const config::EarlierTarget& earlier) {
        return is_earlier_target(earlier, target, select.has_labels_or_model);
      }))
    return;
  const config::EarlierTarget& earlier = select.earlier_targets.front();
  throw InputError(
      "{0} was made for another target: {1}, with {2}, of which {3} has {4}. Name another folder "
      "with --out; if the labels that came back belong to this target too, copy selection.* and "
      "labelled/ from {0} into it",
      select.output_folder.string(), earlier.files.front(), count_of(earlier.ids.size(), "text"),
      target.files.front(), with_commas(count_shared(earlier, target)));
}

}  // namespace domsweep::data
