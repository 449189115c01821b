// The grid: method x target x budget x seed, beside each target's model with no source rows.
#include <algorithm>
#include <map>
#include <tuple>

#include "domsweep/core/wording.hpp"
#include "domsweep/stats/race.hpp"
#include "jobs/analyses/diagnostics.hpp"
#include "jobs/analyses/methods.hpp"
#include "jobs/job.hpp"
#include "jobs/outputs/scoreboard.hpp"
#include "jobs/planning/add_ranking.hpp"
#include "jobs/planning/add_training.hpp"
#include "jobs/planning/imported_rankings.hpp"
#include "jobs/planning/method_needs.hpp"
#include "jobs/planning/tuning.hpp"

namespace domsweep::jobs {
namespace {

struct CellKey {
  std::size_t target;
  std::string method;
  std::size_t budget;

  auto operator<=>(const CellKey&) const = default;
};

struct Run {
  std::size_t seed;
  std::optional<Planned<Rank>> ranking;
  Tuning::Run trials;
};

using Cells = std::map<CellKey, std::vector<Run>>;

/// A method, and whether its best, worst or random rows fill its count from each source.
struct Arm {
  std::string name;
  config::MethodExpression method;
  WithinSource within = WithinSource::best;
};

/// In order of name.
std::vector<Arm> arms_of(const config::Grid& grid, MethodList methods) {
  std::vector<Arm> arms;
  for (const config::MethodExpression& method : methods) {
    const std::string& name = method.name;
    arms.push_back({name, method});
    if (std::ranges::count(grid.domains_or_examples, name) == 0) continue;
    arms.push_back({name + random_suffix, method, WithinSource::random});
    arms.push_back({name + worst_suffix, method, WithinSource::worst});
  }
  std::ranges::sort(arms, {}, &Arm::name);
  return arms;
}

bool needs_task_embeddings(const acquire::Needs& needs) {
  return needs.embedding == acquire::Embedding::task;
}

Scope grid_scope(const config::Study& study) {
  const config::Grid& grid = study.grid;
  const auto cells = static_cast<double>(grid.targets.size() * arms_of(grid, grid.methods).size() *
                                         grid.budgets.size());
  const auto repeats = static_cast<double>(study.seeds.size() * study.train.settings.size());
  return {.written = grid.written,
          .targets = grid.targets,
          .methods = grid.methods,
          .work = {.units = cells,
                   .fine_tunes = (cells + static_cast<double>(grid.targets.size())) * repeats}};
}

void require_grid_pool(const config::Study& study, const data::Corpus& /*corpus*/,
                       const Target& target) {
  target.require_sources();
  if (study.grid.methods.empty() || study.grid.budgets.back() <= target.pool_size()) return;
  throw InputError(
      "grid.budgets asks for {} rows, but the pool for {} has {}; lower the budget, or "
      "raise split.pool",
      with_commas(study.grid.budgets.back()), target.name, with_commas(target.pool_size()));
}

TrialRequest top_of(const Materials& materials, const Target& target, const Arm& arm,
                    const Planned<Rank>& ranking, std::size_t budget, std::size_t seed) {
  double pool_flops = 0;
  for (const RowSet& source : target.sources) pool_flops += materials.flops(source);
  return {fmt::format("{} at {}", arm.name, budget),
          seed,
          {Acquisition::TopRanked{ranking, budget, arm.within, target.labelled_pool()}},
          pool_flops * static_cast<double>(budget) / static_cast<double>(target.pool_size())};
}

std::string summarize(const Materials& materials, const std::map<CellKey, Verdict>& means) {
  const config::Grid& grid = materials.study.grid;
  std::vector<std::vector<std::string>> rows{{"method", "budget"}};
  for (const Target& target : materials.targets) rows[0].push_back(target.name);
  const auto show = [&](const std::string& method, std::size_t budget) {
    auto& row = rows.emplace_back(std::vector{method, with_commas(budget)});
    for (std::size_t target = 0; target < materials.targets.size(); ++target) {
      const Verdict& mean = means.at({target, method, budget});
      row.push_back(show_score(mean, mean.test));
    }
  };
  show(no_method, 0);
  for (const std::size_t budget : grid.budgets) {
    for (const Arm& arm : arms_of(grid, grid.methods)) show(arm.name, budget);
  }
  return format_table(rows);
}

class GridPlan final : public Plan {
 public:
  explicit GridPlan(const Materials& materials) : materials_(materials) {
    require_imported_rows(materials);
    const std::size_t seeds = study().seeds.size();
    add_round(
        study().grid.races ? stats::seeds_in_first_round(materials.targets.size(), seeds) : seeds,
        study().grid.methods);
    tuning_.start_pilot();
  }

  /// After a hyperparameter pilot, the settings to keep. Otherwise a race's next round: first its
  /// total number of seeds, then its methods' indices.
  Choice choose(const store::Store& store) const override {
    if (tuning_.is_in_pilot()) return tuning_.judge_pilot(store);
    if (seeds_run_ == study().seeds.size()) return {};
    GridScores scores;
    Scoreboard board = make_board(store);
    score_cells(store, board, scores);
    if (!scores.is_complete) return {};
    std::erase_if(scores.dev, [&](const auto& entry) {
      return std::ranges::count(runners_, entry.first) == 0;
    });
    const stats::Comparison runners(scores.dev, materials_.score_grain());
    const std::size_t most_seeds = study().seeds.size();
    const stats::RaceRound round =
        runners.methods().size() < 2
            ? stats::RaceRound{most_seeds, runners_}
            // With nothing to compare, nothing is dropped.
            : stats::next_round(runners, seeds_run_, most_seeds, acquire::random_method);
    if (round.methods.empty()) return {};
    Choice choice{{round.seeds}, {}};
    for (std::size_t number = 0; number < study().grid.methods.size(); ++number) {
      if (std::ranges::count(round.methods, study().grid.methods[number].name) > 0)
        choice.back().push_back(number);
    }
    return choice;
  }

  void extend(const Choice& choice) override {
    if (tuning_.is_in_pilot()) return tuning_.keep(choice);
    config::Methods methods;
    for (const std::size_t number : choice.back()) methods.push_back(study().grid.methods[number]);
    add_round(choice.front().front(), methods);
  }

  Reduction reduce(const store::Store& store) const override {
    const auto find = [&](const auto& planned) { return find_result(store, graph, planned); };
    GridScores scores;
    Scoreboard board = make_board(store);
    const std::string summary = summarize(materials_, score_cells(store, board, scores));
    const std::string caption =
        study().grid.races ? study().metric + " in percent, mean of the seeds that each ran"
                           : board.caption();
    Reduction reduction = board.finish("Test " + caption + "\n" + summary);
    std::ranges::move(tuning_.caveats(), std::back_inserter(reduction.caveats));
    link_results(links_, graph, store, reduction.details);

    const stats::Comparison comparison = compare_methods(materials_, scores);
    reduction.findings = method_findings(study(), scores, comparison);
    analyse_methods(materials_, scores, comparison, reduction);
    analyse_distances(materials_, distances_, find, comparison, reduction);
    std::vector<std::vector<double>> agreements;
    for (const auto& each : agreements_) {
      if (const auto result = find(each)) agreements.push_back(result->taus());
    }
    std::ranges::move(describe_unranked_rows(materials_), std::back_inserter(reduction.caveats));
    reduction.tables["data"] = describe_data(materials_);
    reduction.tables["agreement"] = analyse_agreement(study(), agreements);
    return reduction;
  }

 private:
  const config::Study& study() const { return materials_.study; }

  void add_round(std::size_t seeds, MethodList methods) {
    for (std::size_t target = 0; target < materials_.targets.size(); ++target) {
      for (const std::size_t seed : std::span(study().seeds).first(seeds).subspan(seeds_run_)) {
        if (seeds_run_ == 0) add_baseline(target, seed);
        add_cells(target, seed, methods);
      }
      if (seeds_run_ == 0 && study().grid.distance_rows > 0) add_distances_of(target);
    }
    seeds_run_ = seeds;
    runners_ = config::names_of({methods.begin(), methods.end()});
  }

  void add_baseline(std::size_t index, std::size_t seed) {
    const Target& target = materials_.targets[index];
    TrialRequest request{"no source rows", seed};
    if (any_needs(study().grid.methods, &acquire::Needs::full_model))
      request.trained = add_model(graph, materials_, target.train, seed);
    cells_[{index, no_method, 0}].push_back(
        {.seed = seed, .trials = tuning_.add(target, 0, request)});
  }

  void add_cells(std::size_t index, std::size_t seed, MethodList methods) {
    const Target& target = materials_.targets[index];
    std::vector<Planned<Rank>> rankings;
    for (const Arm& arm : arms_of(study().grid, methods)) {
      const bool ranks_by_budget = any_needs({&arm.method, 1}, &acquire::Needs::budget);
      Planned<Rank> ranking;
      for (const std::size_t budget : study().grid.budgets) {
        if (ranks_by_budget || budget == study().grid.budgets.front())
          ranking = RankingPlanner{graph, materials_, target, links_, seed, budget}.add(arm.method);
        const TrialRequest top = top_of(materials_, target, arm, ranking, budget, seed);
        cells_[{index, arm.name, budget}].push_back(
            {seed, ranking, tuning_.add(target, budget, top)});
      }
      if (arm.within == WithinSource::best) rankings.push_back(ranking);
    }
    if (rankings.size() < std::max<std::size_t>(2, study().grid.methods.size())) return;
    const auto compared =
        static_cast<double>(rankings.size() * rankings.size() * target.pool_size());
    agreements_.push_back(materials_.add(
        graph, CompareRankings{rankings},
        {fmt::format("{}: compare the rankings, seed {}", target.name, seed), 1e3 * compared}));
  }

  /// Only in the kinds of embedding that the methods use, so that few more rows are embedded.
  void add_distances_of(std::size_t index) {
    const auto add = [&](const char* name, acquire::Embedding kind) {
      distances_.push_back(
          {index, name, add_distances(graph, materials_, materials_.targets[index], kind)});
    };
    if (needs_sentence_model(study(), study().grid.methods))
      add("sentence", acquire::Embedding::whole);
    if (any_needs(study().grid.methods, needs_task_embeddings))
      add("task", acquire::Embedding::task);
  }

  Scoreboard make_board(const store::Store& store) const {
    return {materials_, graph, store, {"target", "method", "budget", "seed"}, known_};
  }

  /// Returns the means over seeds.
  std::map<CellKey, Verdict> score_cells(const store::Store& store, Scoreboard& board,
                                         GridScores& scores) const {
    std::map<CellKey, Verdict> means;
    for (const auto& [key, runs] : cells_) {
      const Target& target = materials_.targets[key.target];
      scores.seeds_run[key.method] = runs.size();
      std::vector<Verdict> verdicts;
      for (const Run& run : runs) {
        const auto ranking = run.ranking ? find_result(store, graph, *run.ranking) : std::nullopt;
        const bool unknown_rows = run.ranking && !ranking;
        const std::vector<std::size_t> taken =
            ranking ? ranking->count_taken(key.budget, target.sources.size())
                    : std::vector<std::size_t>(target.sources.size());
        const Verdict& verdict = verdicts.emplace_back(board.add(
            {target.name, key.method, whole(key.budget), whole(run.seed)}, target,
            unknown_rows ? std::span<const TunedTrial>() : tuning_.trials_of(run.trials), taken));
        if (!verdict.has_scores()) continue;
        const stats::Cell cell{key.target, key.budget, run.seed};
        scores.dev[key.method][cell] = verdict.dev;
        scores.test[key.method][cell] = verdict.test;
        scores.taken[key.method][cell] = taken;
      }
      means[key] = over_seeds(verdicts);
    }
    scores.is_complete &= board.unfinished() == 0;
    return means;
  }

  const Materials& materials_;
  Tuning tuning_{graph, materials_};
  Cells cells_;
  ResultLinks links_;
  std::vector<Planned<CompareRankings>> agreements_;
  std::vector<TargetDistances> distances_;
  std::size_t seeds_run_ = 0;
  std::vector<std::string> runners_;  ///< The methods of the last round.
  mutable Scoreboard::Known known_;
};

}  // namespace

const Job& grid_job() {
  static const Job job{
      .name = "grid",
      .purpose = "Compare methods of choosing rows: method x target x budget x seed",
      .unit = "cell",
      .how_to_shrink = "list fewer targets, budgets, seeds or hyperparameters",
      .scope = grid_scope,
      .require_pool = require_grid_pool,
      .plan = make_plan<GridPlan>};
  return job;
}

}  // namespace domsweep::jobs
