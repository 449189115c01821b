#include "jobs/planning/tuning.hpp"

#include <numeric>
#include <ranges>

namespace domsweep::jobs {
namespace {

/// Of the FLOPs that every setting would take. A job's total may come out a little higher, since
/// runs differ in cost.
constexpr double most_share_of_flops = 0.34;

std::size_t pilot_size(std::size_t runs) {
  return std::min(runs, std::clamp<std::size_t>(runs / 16, 2, 12));
}

}  // namespace

Tuning::Run Tuning::add(const Target& target, std::size_t budget, TrialRequest request) {
  auto group = std::ranges::find(groups_, std::pair(&target, budget), [](const Group& each) {
    return std::pair(each.target, each.budget);
  });
  if (group == groups_.end()) {
    group = groups_.insert(group, {&target, budget});
    group->settings.resize(materials_.study.train.settings.size());
    std::iota(group->settings.begin(), group->settings.end(), 0);
  }
  const Run run = trials_.size();
  trials_.push_back(is_in_pilot_ ? std::vector<TunedTrial>() : add_trials(*group, request));
  if (is_in_pilot_) group->waiting.emplace_back(run, std::move(request));
  return run;
}

std::vector<TunedTrial> Tuning::add_trials(const Group& group, const TrialRequest& request) {
  std::vector<TunedTrial> trials;
  trials.reserve(group.settings.size());
  for (const std::size_t setting : group.settings)
    trials.push_back({add_trial(graph_, materials_, *group.target, request, setting), setting});
  return trials;
}

void Tuning::start_pilot() {
  for (Group& group : groups_) {
    // A random order that more seeds or methods leave as it is.
    std::ranges::sort(group.waiting, {},
                      [](const auto& run) { return digest_of(run.second.title, run.second.seed); });
    for (const auto& run : std::span(group.waiting).first(pilot_size(group.waiting.size())))
      group.pilot.push_back(add_trials(group, run.second));
  }
}

std::vector<std::size_t> Tuning::best_settings(const Group& group,
                                               const store::Store& store) const {
  std::vector<double> scores(group.settings.size());
  std::vector<double> costs(group.settings.size());
  for (const auto& [task, setting] : group.pilot | std::views::join) {
    const auto trial = find_result<Trial::Result>(store, graph_.name_of(task));
    if (!trial) return {};
    if (!trial->no_answer())
      scores[setting] += materials_.score(group.target->dev.list(), trial->dev());
    costs[setting] += graph_[task].cost;
  }
  std::vector<std::size_t> ranked = group.settings;
  std::ranges::stable_sort(ranked, std::greater(), [&](std::size_t each) { return scores[each]; });

  const double in_pilot =
      static_cast<double>(group.pilot.size()) / static_cast<double>(group.waiting.size());
  const double all = std::reduce(costs.begin(), costs.end());
  double share = in_pilot;
  std::vector<std::size_t> kept;
  for (const std::size_t setting : ranked) {
    share += (1 - in_pilot) * costs[setting] / all;
    if (share > most_share_of_flops && !kept.empty()) break;
    kept.push_back(setting);
  }
  std::ranges::sort(kept);
  return kept;
}

Tuning::Kept Tuning::judge_pilot(const store::Store& store) const {
  Kept kept;
  for (const Group& group : groups_) {
    if (kept.emplace_back(best_settings(group, store)).empty()) return {};
  }
  return kept;
}

void Tuning::keep(const Kept& kept) {
  is_in_pilot_ = false;
  for (auto settings = kept.begin(); Group& group : groups_) {
    group.settings = *settings++;
    for (const auto& [run, request] : std::exchange(group.waiting, {}))
      trials_[run] = add_trials(group, request);
  }
}

std::vector<std::string> Tuning::caveats() const {
  if (groups_.empty() || groups_.front().pilot.empty()) return {};
  if (is_in_pilot_) return {"The pilot of the hyperparameter race has not finished."};
  const auto [fewest, most] = std::ranges::minmax(
      groups_ | std::views::transform([](const Group& each) { return each.settings.size(); }));
  return {fmt::format("Each run is the best on dev of {} of the {} settings, chosen by a pilot.",
                      fewest == most ? fmt::to_string(most) : fmt::format("{} to {}", fewest, most),
                      materials_.study.train.settings.size())};
}

}  // namespace domsweep::jobs
