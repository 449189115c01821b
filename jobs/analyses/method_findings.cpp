#include <fmt/ranges.h>

#include "domsweep/core/wording.hpp"
#include "jobs/analyses/methods.hpp"
#include "jobs/analyses/phrases.hpp"

namespace domsweep::jobs {
namespace {

using stats::Cell;
using stats::Comparison;

constexpr std::size_t most_names = 5;

std::string list_names(std::span<const std::string> names) {
  if (names.size() <= most_names + 1) return fmt::to_string(fmt::join(names, ", "));
  return fmt::format("{} and {} more", fmt::join(names.first(most_names), ", "),
                     names.size() - most_names);
}

std::size_t most_seeds(const Comparison& comparison) {
  return comparison.finalists().count_distinct(&Cell::seed);
}

std::string verdict(const Comparison& comparison) {
  const std::string& leader = comparison.methods().front();
  if (comparison.winner())
    return fmt::format("The winner is {}: it beats every other method by more than the noise.",
                       leader);
  if (comparison.methods().size() == 1)
    return fmt::format("No winner: only {} has scores, so there is nothing to compare.", leader);
  if (most_seeds(comparison) == 1) {
    return fmt::format(
        "No winner: with one seed, a lead cannot be told from luck. {} has the highest mean; add "
        "seeds to test that.",
        leader);
  }
  return fmt::format(
      "No winner: {} has the highest mean, but its lead over {} is within the noise.", leader,
      list_names(comparison.rivals_of_leader()));
}

void compare_with_random(const Comparison& comparison, std::vector<std::string>& findings) {
  std::vector<std::string> others = comparison.methods();
  if (std::erase(others, acquire::random_method) == 0 || others.empty()) return;
  findings.push_back(
      fmt::format("Against choosing at random, {} scores {}.", others.front(),
                  describe_gain(comparison.gain(others.front(), acquire::random_method))));
  if (most_seeds(comparison) == 1) return;

  const std::optional<std::string> winner = comparison.winner();
  std::vector<std::string> better;
  std::vector<std::string> worse;
  for (const std::string& method : others) {
    const stats::Interval gain = comparison.gain(method, acquire::random_method);
    if (gain.is_above_zero() || method == winner) better.push_back(method);
    if (gain.is_below_zero()) worse.push_back(method);
  }
  findings.push_back(better.empty()
                         ? "No method beats random by more than the noise."
                         : fmt::format("Clearly better than random: {}.", list_names(better)));
  if (!worse.empty()) findings.back() += fmt::format(" Clearly worse: {}.", list_names(worse));
}

std::string describe_power(const Comparison& comparison) {
  const auto points = [&](double times_targets, double times_seeds) {
    return std::min(100.0, comparison.detectable_gain(times_targets, times_seeds));
  };
  const bool has_one_target = comparison.count_distinct(&Cell::target) == 1;
  return fmt::format(
      "This study would find a true gain of {:.1f} points four times in five (80% power). With "
      "twice the seeds that would be {:.1f}{}.",
      points(1, 1), points(1, 2),
      has_one_target ? "; it says nothing of other targets"
                     : fmt::format(", and with twice the targets {:.1f}", points(2, 1)));
}

std::string describe_race(const config::Study& study, const GridScores& scores,
                          const Comparison& comparison) {
  std::size_t cells_run = 0;
  for (const std::string& method : comparison.methods()) cells_run += scores.test.at(method).size();
  const config::Grid& grid = study.grid;
  const std::size_t seeds = scores.seeds_run.at(comparison.methods().front());
  std::string text = fmt::format(
      "The race has used {} of the full grid's {}. {} ran {} of {}", with_commas(cells_run),
      count_of(grid.methods.size() * grid.targets.size() * grid.budgets.size() * study.seeds.size(),
               "cell"),
      list_names(comparison.finalists().methods()), seeds, count_of(study.seeds.size(), "seed"));
  if (scores.is_complete && seeds < study.seeds.size())
    text += "; by the dev scores, more were unlikely to change the verdict";
  if (&comparison.finalists() == &comparison) return text + ".";
  return text +
         ". The others were dropped as clearly behind on dev, and are compared on the seeds that "
         "they ran.";
}

std::string coverage(const config::Study& study, const GridScores& scores, const Comparison& all) {
  const config::Grid& grid = study.grid;
  const Comparison& comparison = all.finalists();
  const std::size_t seeds = scores.seeds_run.at(all.methods().front());
  const std::size_t planned = grid.targets.size() * grid.budgets.size() * seeds;
  std::string text = fmt::format("This rests on test {} over {}, {} and {}.", study.metric,
                                 count_of(comparison.count_distinct(&Cell::target), "target"),
                                 count_of(comparison.count_distinct(&Cell::budget), "budget"),
                                 count_of(comparison.count_distinct(&Cell::seed), "seed"));
  if (comparison.cells().size() < planned) {
    text += fmt::format(
        " Only {} of {} count (one for each target, budget and seed): in the others, some method "
        "has no score.",
        comparison.cells().size(), count_of(planned, "cell"));
  }
  std::vector<std::string> absent = config::names_of(grid.methods);
  for (const std::string& method : all.methods()) std::erase(absent, method);
  if (!absent.empty())
    text += fmt::format(" Left out, with no score at all: {}.", list_names(absent));
  return text;
}

}  // namespace

std::vector<std::string> compare_in_words(const Comparison& comparison) {
  std::vector<std::string> findings{verdict(comparison)};
  compare_with_random(comparison, findings);
  return findings;
}

std::vector<std::string> method_findings(const config::Study& study, const GridScores& scores,
                                         const Comparison& comparison) {
  if (comparison.cells().empty())
    return {
        "No winner: there is no target, budget and seed yet at which every method has a score."};
  std::vector<std::string> findings = compare_in_words(comparison);
  if (comparison.methods().size() > 1 && most_seeds(comparison) > 1)
    findings.push_back(describe_power(comparison));
  findings.push_back(coverage(study, scores, comparison));
  if (study.grid.races) findings.push_back(describe_race(study, scores, comparison));
  return findings;
}

}  // namespace domsweep::jobs
