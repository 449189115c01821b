// The exhaustive search: every mixture of a target's sources, in fixed increments.
#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>

#include "domsweep/core/random.hpp"
#include "domsweep/core/wording.hpp"
#include "jobs/job.hpp"
#include "jobs/mixtures.hpp"
#include "jobs/scoreboard.hpp"
#include "jobs/tasks/training.hpp"

namespace domsweep::jobs {
namespace {

constexpr std::size_t mixtures_shown = 3;

struct Candidate {
  Mixture mixture;
  std::string title;
  std::vector<std::vector<sweep::TaskId>> trials;  ///< By seed, then setting.
};

using Candidates = std::vector<std::vector<Candidate>>;  ///< By target.

Scope scope(const config::Study& study) {
  const config::Search& search = study.search;
  const double mixtures =
      static_cast<double>(search.targets.size()) *
      count_mixtures(study.domains.size() - 1, search.budget / search.increment);
  const auto repeats = static_cast<double>(study.seeds.size() * study.train.settings.size());
  return {.written = search.written,
          .targets = search.targets,
          .work = {.units = mixtures, .fine_tunes = mixtures * repeats}};
}

void require_pool(const config::Study& study, const Target& target) {
  for (const Source& source : target.sources) {
    if (source.rows.size() >= study.search.budget) continue;
    throw InputError(
        "search.budget is {}, and one mixture takes it all from {}, which has {} for {}; "
        "lower the budget, raise split.pool, or leave that domain out",
        with_commas(study.search.budget), study.domains[source.rows.domain].name,
        count_of(source.rows.size(), "row"), target.name);
  }
}

std::string describe(const Materials& materials, const Target& target, const Mixture& mixture) {
  std::vector<std::string> parts;
  for (std::size_t source = 0; source < mixture.size(); ++source) {
    if (mixture[source] == 0) continue;
    parts.push_back(fmt::format("{} {}", materials.domain_name(target.sources[source].rows),
                                with_commas(mixture[source])));
  }
  return fmt::to_string(fmt::join(parts, " + "));
}

std::vector<Pick> draw(const Target& target, const Mixture& mixture, std::uint64_t seed) {
  std::vector<Pick> picks;
  for (std::size_t source = 0; source < mixture.size(); ++source) {
    const RowSet& rows = target.sources[source].rows;
    const std::vector<std::size_t> order = Random("mixture", seed).permutation(rows.size());
    for (std::size_t i = 0; i < mixture[source]; ++i) picks.push_back({source, order[i]});
  }
  return picks;
}

/// A source with no share is not in the key, so adding or changing it spares this mixture.
Acquisition acquisition_of(const Materials& materials, const Target& target,
                           const Candidate& candidate, std::size_t seed) {
  Hasher shares;
  double flops = 0;
  for (std::size_t source = 0; source < candidate.mixture.size(); ++source) {
    if (candidate.mixture[source] == 0) continue;
    const RowSet& rows = target.sources[source].rows;
    shares.add(digest_of(rows.texts_and_labels, candidate.mixture[source]));
    flops += materials.flops(rows.domain, candidate.mixture[source]);
  }
  // Prefixes of one order per source and seed lower the noise between mixtures.
  const std::uint64_t order_seed =
      materials.study.search.fresh_draws ? digest_of(seed, shares.digest()).low : seed;
  return {.title = candidate.title,
          .settings = digest_of(shares.digest(), order_seed),
          .forward_flops = flops,
          .pick = [&target, mixture = candidate.mixture, order_seed](sweep::Inputs) {
            return draw(target, mixture, order_seed);
          }};
}

/// The best on dev, and the mean of all. No choice is made on test scores.
void summarize(const Target& target, std::span<const Candidate> candidates,
               std::span<const std::vector<Verdict>> by_seed,
               std::vector<std::vector<std::string>>& rows) {
  std::vector<Verdict> means;
  std::vector<std::size_t> finished;
  for (std::size_t i = 0; i < candidates.size(); ++i) {
    const Verdict mean = over_seeds(by_seed[i]);
    if (!mean.has_scores()) continue;
    means.push_back(mean);
    finished.push_back(i);
  }
  const auto show = [&](const std::string& title, const Verdict& mean) {
    rows.push_back({target.name, title, show_score(mean, mean.dev), show_score(mean, mean.test)});
  };
  std::ranges::stable_sort(finished, std::greater(),
                           [&](std::size_t i) { return over_seeds(by_seed[i]).dev; });
  for (const std::size_t i : finished | std::views::take(mixtures_shown))
    show(candidates[i].title, over_seeds(by_seed[i]));
  Verdict overall = over_seeds(means);
  overall.status = means.empty() ? Verdict::Status::missing : Verdict::Status::ok;
  const std::string of_all =
      means.size() < candidates.size() ? with_commas(means.size()) + " of " : "";
  show(fmt::format("(mean of {}{})", of_all, count_of(candidates.size(), "mixture")), overall);
}

Reduction reduce(const Materials& materials, const Candidates& all, const sweep::TaskGraph& graph,
                 const store::Store& store) {
  const std::vector<std::size_t>& seeds = materials.study.seeds;
  Scoreboard board(materials, graph, store, {"target", "seed"});
  std::vector<std::vector<std::string>> rows{{"target", "mixture", "dev", "test"}};
  for (std::size_t index = 0; index < all.size(); ++index) {
    const Target& target = materials.targets[index];
    std::vector<std::vector<Verdict>> verdicts(all[index].size());
    for (std::size_t seed = 0; seed < seeds.size(); ++seed) {
      for (std::size_t i = 0; i < all[index].size(); ++i) {
        const Candidate& candidate = all[index][i];
        verdicts[i].push_back(board.add({target.name, whole(seeds[seed])}, target,
                                        candidate.trials[seed], candidate.mixture));
      }
    }
    summarize(target, all[index], verdicts, rows);
  }
  return board.finish("Best mixtures on dev: " + board.caption() + "\n" + format_table(rows, 2));
}

Plan plan(const Materials& materials) {
  const config::Search& search = materials.study.search;
  sweep::TaskGraph graph;
  Candidates all;
  for (const Target& target : materials.targets) {
    auto& candidates = all.emplace_back();
    for (const Mixture& mixture :
         list_mixtures(target.sources.size(), search.budget / search.increment, search.increment)) {
      Candidate& candidate = candidates.emplace_back(mixture, describe(materials, target, mixture));
      for (const std::size_t seed : materials.study.seeds) {
        candidate.trials.push_back(add_trials(graph, materials, target, seed,
                                              acquisition_of(materials, target, candidate, seed)));
      }
    }
  }
  return {std::move(graph), std::bind_front(reduce, std::cref(materials), std::move(all))};
}

}  // namespace

const Job& search_job() {
  static const Job job{.name = "search",
                       .purpose = "Train on every mixture of source domains, in fixed increments",
                       .unit = "mixture",
                       .how_to_shrink = "raise search.increment, or list fewer targets or domains",
                       .scope = scope,
                       .require_pool = require_pool,
                       .plan = plan};
  return job;
}

}  // namespace domsweep::jobs
