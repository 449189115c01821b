// The search: mixtures of a target's sources in fixed increments, then its finalists again.

#include <algorithm>
#include <ranges>

#include "domsweep/core/wording.hpp"
#include "jobs/analyses/diagnostics.hpp"
#include "jobs/analyses/mixtures.hpp"
#include "jobs/job.hpp"
#include "jobs/planning/tuning.hpp"
#include "jobs/search/fast_search.hpp"

namespace domsweep::jobs {
namespace {

using Seeds = std::vector<std::size_t>;

/// The finalists' round. The fast search uses all rounds before it, and the exhaustive one only
/// round 0.
constexpr std::size_t final_round = fast_rounds;

struct Candidate {
  Mixture mixture;
  std::vector<Tuning::Run> runs;  ///< By seed.
};

/// One target's work.
struct TargetRounds {
  std::vector<Candidate> candidates;
  std::map<std::size_t, std::vector<Candidate>> heats;  ///< By round.
  std::vector<Candidate> finalists;
  std::size_t next_round = 0;
};

Scope search_scope(const config::Study& study) {
  const config::Search& search = study.search;
  const std::size_t sources = study.domains.size() - 1;
  const double mixtures = count_mixtures(sources, search.budget / search.increment);
  const double tried =
      search.fast ? static_cast<double>(fast_allowance(search, sources)) : mixtures;
  const double runs = (tried * static_cast<double>(study.seeds.size())) +
                      static_cast<double>((search.finalists + 2) * search.fresh_seeds);
  const auto targets = static_cast<double>(search.targets.size());
  return {
      .written = search.written,
      .targets = search.targets,
      .work = {.units = targets * mixtures,
               .fine_tunes = targets * runs * static_cast<double>(study.train.settings.size())}};
}

void require_search_pool(const config::Study& study, const data::Corpus& /*corpus*/,
                         const Target& target) {
  target.require_sources();
  for (const RowSet& source : target.sources) {
    if (source.size() >= study.search.budget) continue;
    throw InputError(
        "search.budget is {}, and one mixture takes it all from {}, which has {} for {}; "
        "lower the budget, raise split.pool, or leave that domain out",
        with_commas(study.search.budget), study.domains[source.domain].name,
        count_of(source.size(), "row"), target.name);
  }
}

/// Heats and finals each have seeds that nothing else has used.
Seeds seeds_of_round(const config::Study& study, std::size_t round) {
  if (round < first_heat) return study.seeds;
  const std::size_t count = round == final_round ? study.search.fresh_seeds : study.seeds.size();
  Seeds seeds;
  for (std::size_t seed = 1'000'000 * (1 + final_round - round); seeds.size() < count; ++seed) {
    if (!std::ranges::binary_search(study.seeds, seed)) seeds.push_back(seed);
  }
  return seeds;
}

/// The pick, the best on dev, the best of one source, and an even split of the budget, each once.
std::vector<Mixture> finalists_among(const TargetSearch& found, const config::Search& search) {
  const std::vector<MixtureScores>& ranked = found.ranked;
  std::vector<Mixture> finalists{found.pick.value_or(ranked.front().mixture)};
  const auto add = [&](const Mixture& mixture) {
    if (std::ranges::count(finalists, mixture) == 0) finalists.push_back(mixture);
  };
  for (const MixtureScores& each : ranked) {
    if (finalists.size() < search.finalists) add(each.mixture);
  }
  if (const auto single = std::ranges::find_if(ranked, &MixtureScores::has_one_source);
      single != ranked.end())
    add(single->mixture);
  add(split_evenly(ranked.front().mixture.size(), search.budget));
  return finalists;
}

class SearchPlan final : public Plan {
 public:
  explicit SearchPlan(const Materials& materials)
      : materials_(materials), rounds_(materials.targets.size()) {
    const config::Search& search = study().search;
    for (std::size_t index = 0; index < rounds_.size(); ++index) {
      const std::size_t sources = materials.targets[index].sources.size();
      for (const Mixture& mixture :
           search.fast ? fast_round(study(), 0, so_far(index, {}))
                       : list_mixtures(sources, search.budget / search.increment, search.increment))
        add(index, 0, mixture);
    }
    tuning_.start_pilot();
  }

  /// After a hyperparameter pilot, the settings to keep. Otherwise one line per new mixture: the
  /// target's index, the round, then the mixture.
  Choice choose(const store::Store& store) const override {
    if (tuning_.is_in_pilot()) return tuning_.judge_pilot(store);
    Choice choice;
    for (std::size_t index = 0; index < rounds_.size(); ++index) {
      if (rounds_[index].next_round > final_round) continue;
      Boards boards(*this, store);
      const auto [round, mixtures] = next_round(index, survey(boards, index));
      for (Mixture line : mixtures) {
        line.insert(line.begin(), {index, round});
        choice.push_back(std::move(line));
      }
    }
    return choice;
  }

  void extend(const Choice& choice) override {
    if (tuning_.is_in_pilot()) return tuning_.keep(choice);
    for (const std::vector<std::size_t>& line : choice)
      add(line[0], line[1], {line.begin() + 2, line.end()});
  }

  Reduction reduce(const store::Store& store) const override {
    Boards boards(*this, store);
    std::vector<TargetSearch> searches;
    for (std::size_t index = 0; index < rounds_.size(); ++index) {
      const std::vector<Candidate>& finalists = rounds_[index].finalists;
      TargetSearch& search = searches.emplace_back(survey(boards, index).search);
      search.finalists = judge(boards.finals, index, finalists, final_round);
      if (search.finalists.size() < finalists.size()) search.finalists.clear();
    }
    Reduction reduction = boards.main.finish("Best mixtures on dev: " + boards.main.caption() +
                                             "\n" + summarize_mixtures(materials_, searches));
    const auto attach = [&](const Scoreboard& board, const char* table, const char* where) {
      const Reduction own = board.finish("");
      reduction.tables[table] = own.rows;
      std::ranges::copy(own.diverged, std::back_inserter(reduction.diverged));
      std::ranges::copy(own.runs, std::back_inserter(reduction.runs));
      for (const std::string& caveat : own.caveats) reduction.caveats.push_back(where + caveat);
    };
    attach(boards.heats, "heats", "In the heats (reruns of the best mixtures), ");
    attach(boards.finals, "fresh_scores", "Among the finalists, ");
    std::ranges::move(tuning_.caveats(), std::back_inserter(reduction.caveats));
    analyse_mixtures(materials_, searches, reduction);
    reduction.tables["data"] = describe_data(materials_);
    return reduction;
  }

 private:
  struct Boards {
    Boards(const SearchPlan& plan, const store::Store& store)
        : main(plan.materials_, plan.graph, store, {"target", "seed"}, plan.known_) {}

    Scoreboard main;
    Scoreboard heats = main;
    Scoreboard finals = main;
  };

  struct Survey {
    TargetSearch search;
    std::vector<Measurement> measurements;
    bool is_complete = false;
  };

  struct Round {
    std::size_t number = 0;
    std::vector<Mixture> mixtures;
  };

  const config::Study& study() const { return materials_.study; }

  void add(std::size_t index, std::size_t round, const Mixture& mixture) {
    const Target& target = materials_.targets[index];
    Candidate candidate{mixture};
    const std::string title = describe_mixture(materials_, target, mixture);
    for (const std::size_t seed : seeds_of_round(study(), round))
      candidate.runs.push_back(
          tuning_.add(target, study().search.budget,
                      request_mixture(materials_, target, mixture, title, seed)));

    TargetRounds& rounds = rounds_[index];
    rounds.next_round = study().search.fast || round > 0 ? round + 1 : final_round;
    if (round == final_round) return rounds.finalists.push_back(std::move(candidate));
    (round < first_heat ? rounds.candidates : rounds.heats[round]).push_back(std::move(candidate));
  }

  /// The scores of the candidates that have one for every seed.
  std::vector<MixtureScores> judge(Scoreboard& board, std::size_t index,
                                   std::span<const Candidate> candidates, std::size_t round) const {
    const Target& target = materials_.targets[index];
    const Seeds seeds = seeds_of_round(study(), round);
    std::vector<const Candidate*> in_order(candidates.size());
    std::ranges::transform(candidates, in_order.begin(),
                           [](const Candidate& each) { return &each; });
    if (round != final_round) std::ranges::sort(in_order, {}, &Candidate::mixture);

    std::vector<MixtureScores> all(candidates.size());
    for (std::size_t seed = 0; seed < seeds.size(); ++seed) {
      for (std::size_t i = 0; i < all.size(); ++i) {
        all[i].mixture = in_order[i]->mixture;
        all[i].by_seed.push_back(board.add({target.name, whole(seeds[seed])}, target,
                                           tuning_.trials_of(in_order[i]->runs[seed]),
                                           all[i].mixture));
      }
    }
    std::erase_if(all, [](const MixtureScores& each) { return !each.mean().has_scores(); });
    return all;
  }

  /// The results of all rounds before the final. No choice is made on test scores.
  Survey survey(Boards& boards, std::size_t index) const {
    const TargetRounds& rounds = rounds_[index];
    const auto unfinished = [&] { return boards.main.unfinished() + boards.heats.unfinished(); };
    const std::size_t before = unfinished();
    Survey found{{rounds.candidates.size(), judge(boards.main, index, rounds.candidates, 0)}};
    const auto note = [&](std::span<const MixtureScores> scores) {
      for (const MixtureScores& each : scores)
        found.measurements.push_back({each.mixture, each.mean().dev});
    };
    std::vector<MixtureScores>& ranked = found.search.ranked;
    note(ranked);
    for (const auto& [round, heat] : rounds.heats) note(judge(boards.heats, index, heat, round));
    std::ranges::stable_sort(ranked, std::greater(),
                             [](const MixtureScores& each) { return rounded(each.mean().dev); });

    found.is_complete = unfinished() == before && !ranked.empty();
    if (found.is_complete && next_fast_round(index, found).mixtures.empty()) {
      found.search.pick = study().search.fast ? MixtureModel(found.measurements).leaders().front()
                                              : ranked.front().mixture;
    }
    return found;
  }

  SearchSoFar so_far(std::size_t index, std::vector<Measurement> measurements) const {
    const Target& target = materials_.targets[index];
    const auto flops = [&materials = materials_, &target](const Mixture& mixture) {
      double total = materials.flops(target.train);
      for (std::size_t source = 0; source < mixture.size(); ++source)
        total += materials.flops(target.sources[source].domain, mixture[source]);
      return total;
    };
    const double mean = flops(split_evenly(target.sources.size(), study().search.budget));
    SearchSoFar state{.sources = target.sources.size(),
                      .measurements = std::move(measurements),
                      .cost = [flops, mean](const Mixture& each) { return flops(each) / mean; }};
    for (const Candidate& each : rounds_[index].candidates) state.trained.push_back(each.mixture);
    for (const Candidate& each : rounds_[index].heats | std::views::values | std::views::join)
      state.trained.push_back(each.mixture);
    return state;
  }

  Round next_fast_round(std::size_t index, const Survey& found) const {
    for (std::size_t round = rounds_[index].next_round; round < final_round; ++round) {
      auto mixtures = fast_round(study(), round, so_far(index, found.measurements));
      if (!mixtures.empty()) return {round, std::move(mixtures)};
    }
    return {};
  }

  Round next_round(std::size_t index, const Survey& found) const {
    if (!found.is_complete) return {};
    if (!found.search.pick) return next_fast_round(index, found);
    if (study().search.fresh_seeds == 0) return {};
    return {final_round, finalists_among(found.search, study().search)};
  }

  const Materials& materials_;
  Tuning tuning_{graph, materials_};
  std::vector<TargetRounds> rounds_;
  mutable Scoreboard::Known known_;
};

}  // namespace

const Job& search_job() {
  static const Job job{
      .name = "search",
      .purpose = "Train on every mixture of source domains, in fixed increments",
      .unit = "mixture",
      .how_to_shrink = "raise search.increment, list fewer targets, or set search.strategy=fast",
      .scope = search_scope,
      .require_pool = require_search_pool,
      .plan = make_plan<SearchPlan>};
  return job;
}

}  // namespace domsweep::jobs
