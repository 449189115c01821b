// The search: every mixture of a target's sources in fixed increments, then its finalists again.
#include <algorithm>
#include <ranges>

#include "domsweep/core/wording.hpp"
#include "jobs/analyses/mixtures.hpp"
#include "jobs/tasks/mixture.hpp"

namespace domsweep::jobs {
namespace {

constexpr std::size_t mixtures_shown = 3;

struct Candidate {
  Mixture mixture;
  std::vector<std::vector<sweep::TaskId>> trials;  ///< By seed, then setting.
};

/// One target's work.
struct Contest {
  std::vector<Candidate> candidates;
  std::vector<Candidate> finalists;
};

Scope scope(const config::Study& study) {
  const config::Search& search = study.search;
  const auto targets = static_cast<double>(search.targets.size());
  const double mixtures =
      targets * count_mixtures(study.domains.size() - 1, search.budget / search.increment);
  const double runs = (mixtures * static_cast<double>(study.seeds.size())) +
                      (targets * static_cast<double>((search.finalists + 2) * search.fresh_seeds));
  return {.written = search.written,
          .targets = search.targets,
          .work = {.units = mixtures,
                   .fine_tunes = runs * static_cast<double>(study.train.settings.size())}};
}

void require_pool(const config::Study& study, const Target& target) {
  target.require_sources();
  for (const Source& source : target.sources) {
    if (source.rows.size() >= study.search.budget) continue;
    throw InputError(
        "search.budget is {}, and one mixture takes it all from {}, which has {} for {}; "
        "lower the budget, raise split.pool, or leave that domain out",
        with_commas(study.search.budget), study.domains[source.rows.domain].name,
        count_of(source.rows.size(), "row"), target.name);
  }
}

std::vector<std::size_t> fresh_seeds(const config::Study& study) {
  std::vector<std::size_t> seeds;
  for (std::size_t seed = 1'000'000; seeds.size() < study.search.fresh_seeds; ++seed) {
    if (!std::ranges::binary_search(study.seeds, seed)) seeds.push_back(seed);
  }
  return seeds;
}

/// The best on dev, and the mean of all.
std::string summarize(const Materials& materials, std::span<const TargetSearch> searches) {
  std::vector<std::vector<std::string>> rows{{"target", "mixture", "dev", "test"}};
  for (std::size_t index = 0; index < searches.size(); ++index) {
    const Target& target = materials.targets[index];
    const auto show = [&](const std::string& title, const Verdict& mean) {
      rows.push_back({target.name, title, show_score(mean, mean.dev), show_score(mean, mean.test)});
    };
    const auto& [planned, ranked, finalists] = searches[index];
    for (const MixtureScores& each : ranked | std::views::take(mixtures_shown))
      show(describe_mixture(materials, target, each.mixture), each.mean());
    std::vector<Verdict> means(ranked.size());
    std::ranges::transform(ranked, means.begin(), &MixtureScores::mean);
    Verdict overall = over_seeds(means);
    overall.status = means.empty() ? Verdict::Status::missing : Verdict::Status::ok;
    const std::string of_all = means.size() < planned ? with_commas(means.size()) + " of " : "";
    show(fmt::format("(mean of {}{})", of_all, count_of(planned, "mixture")), overall);
  }
  return format_table(rows, 2);
}

class SearchPlan final : public Plan {
 public:
  explicit SearchPlan(const Materials& materials) : materials_(materials) {
    const config::Search& search = study().search;
    for (const Target& target : materials.targets) {
      Contest& contest = contests_.emplace_back();
      for (const Mixture& mixture :
           list_mixtures(target.sources.size(), search.budget / search.increment, search.increment))
        contest.candidates.push_back(add_candidate(target, mixture, study().seeds));
    }
  }

  /// Each line is a target's number, then one of its finalists.
  Choice choose(const store::Store& store) const override {
    Choice choice;
    if (fresh_seeds_.empty()) return choice;
    Scoreboard board = make_board(store);
    for (std::size_t index = 0; index < contests_.size(); ++index) {
      if (!contests_[index].finalists.empty()) continue;
      const std::size_t unfinished = board.unfinished();
      const std::vector<MixtureScores> ranked = rank(board, index);
      if (board.unfinished() > unfinished) continue;
      for (Mixture line : finalists_among(ranked, study().search)) {
        line.insert(line.begin(), index);
        choice.push_back(std::move(line));
      }
    }
    return choice;
  }

  void extend(const Choice& choice) override {
    for (const std::vector<std::size_t>& line : choice) {
      contests_[line[0]].finalists.push_back(
          add_candidate(materials_.targets[line[0]], {line.begin() + 1, line.end()}, fresh_seeds_));
    }
  }

  Reduction reduce(const store::Store& store) const override {
    Scoreboard board = make_board(store);
    Scoreboard fresh_board = make_board(store);
    std::vector<TargetSearch> searches;
    for (std::size_t index = 0; index < contests_.size(); ++index) {
      const Contest& contest = contests_[index];
      auto finalists = judge(fresh_board, index, contest.finalists, fresh_seeds_);
      if (finalists.size() < contest.finalists.size()) finalists.clear();
      searches.push_back({contest.candidates.size(), rank(board, index), std::move(finalists)});
    }
    Reduction reduction = board.finish("Best mixtures on dev: " + board.caption() + "\n" +
                                       summarize(materials_, searches));
    const Reduction fresh = fresh_board.finish("");
    reduction.tables["fresh_scores"] = fresh.rows;
    std::ranges::copy(fresh.diverged, std::back_inserter(reduction.diverged));
    for (const std::string& caveat : fresh.caveats)
      reduction.caveats.push_back("Among the finalists, " + caveat);
    analyse_mixtures(materials_, searches, reduction);
    return reduction;
  }

 private:
  const config::Study& study() const { return materials_.study; }

  Candidate add_candidate(const Target& target, const Mixture& mixture,
                          std::span<const std::size_t> seeds) {
    Candidate candidate{mixture};
    const std::string title = describe_mixture(materials_, target, mixture);
    for (const std::size_t seed : seeds)
      candidate.trials.push_back(
          add_mixture_trials(graph, materials_, target, mixture, title, seed));
    return candidate;
  }

  Scoreboard make_board(const store::Store& store) const {
    return {materials_, graph, store, {"target", "seed"}, known_};
  }

  /// Of those that have a score for every seed.
  std::vector<MixtureScores> judge(Scoreboard& board, std::size_t index,
                                   std::span<const Candidate> candidates,
                                   std::span<const std::size_t> seeds) const {
    const Target& target = materials_.targets[index];
    std::vector<MixtureScores> all;
    for (const Candidate& candidate : candidates) all.push_back({candidate.mixture});
    for (std::size_t seed = 0; seed < seeds.size(); ++seed) {
      for (std::size_t i = 0; i < candidates.size(); ++i) {
        all[i].by_seed.push_back(board.add({target.name, whole(seeds[seed])}, target,
                                           candidates[i].trials[seed], candidates[i].mixture));
      }
    }
    std::erase_if(all, [](const MixtureScores& each) { return !each.mean().has_scores(); });
    return all;
  }

  /// No choice is made on test scores.
  std::vector<MixtureScores> rank(Scoreboard& board, std::size_t index) const {
    auto ranked = judge(board, index, contests_[index].candidates, study().seeds);
    std::ranges::stable_sort(ranked, std::greater(),
                             [](const MixtureScores& each) { return rounded(each.mean().dev); });
    return ranked;
  }

  const Materials& materials_;
  std::vector<std::size_t> fresh_seeds_ = fresh_seeds(materials_.study);
  std::vector<Contest> contests_;
  mutable Scoreboard::Known known_;
};

}  // namespace

const Job& search_job() {
  static const Job job{.name = "search",
                       .purpose = "Train on every mixture of source domains, in fixed increments",
                       .unit = "mixture",
                       .how_to_shrink = "raise search.increment, or list fewer targets or domains",
                       .scope = scope,
                       .require_pool = require_pool,
                       .plan = make_plan<SearchPlan>};
  return job;
}

}  // namespace domsweep::jobs
