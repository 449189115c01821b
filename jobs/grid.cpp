// The grid: method x target x budget x seed, beside each target's model with no source rows.
#include <algorithm>
#include <map>
#include <tuple>

#include "domsweep/core/wording.hpp"
#include "jobs/analyses/diagnostics.hpp"
#include "jobs/analyses/methods.hpp"
#include "jobs/job.hpp"
#include "jobs/outputs/scoreboard.hpp"
#include "jobs/planning/add_ranking.hpp"
#include "jobs/planning/add_training.hpp"
#include "jobs/planning/method_needs.hpp"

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
  std::vector<sweep::TaskId> trials;
};

using Cells = std::map<CellKey, std::vector<Run>>;

/// A method, and which of each source's rows are taken at its counts.
struct Arm {
  std::string name;
  config::MethodExpression method;
  WithinSource within = WithinSource::best;
};

/// In order of name.
std::vector<Arm> arms_of(const config::Grid& grid) {
  std::vector<Arm> arms;
  for (const config::MethodExpression& method : grid.methods) {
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
  const auto cells =
      static_cast<double>(grid.targets.size() * arms_of(grid).size() * grid.budgets.size());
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
    for (const Arm& arm : arms_of(grid)) show(arm.name, budget);
  }
  return format_table(rows);
}

class GridPlan final : public Plan {
 public:
  explicit GridPlan(const Materials& materials) : materials_(materials) {
    for (std::size_t target = 0; target < materials.targets.size(); ++target) {
      for (const std::size_t seed : study().seeds) add_cells(target, seed);
      if (study().grid.distance_rows > 0) add_distances_of(target);
    }
  }

  Reduction reduce(const store::Store& store) const override {
    const auto find = [&](const auto& planned) { return find_result(store, graph, planned); };
    GridScores scores;
    Reduction reduction = score_cells(store, scores);
    link_results(links_, graph, store, reduction.details);

    const stats::Comparison comparison = compare_methods(materials_, scores);
    reduction.findings = method_findings(study(), comparison);
    analyse_methods(materials_, scores, comparison, reduction);
    analyse_distances(materials_, distances_, find, comparison, reduction);
    std::vector<std::vector<double>> agreements;
    for (const auto& each : agreements_) {
      if (const auto result = find(each)) agreements.push_back(result->taus());
    }
    reduction.tables["agreement"] = analyse_agreement(study(), agreements);
    return reduction;
  }

 private:
  const config::Study& study() const { return materials_.study; }

  void add_cells(std::size_t index, std::size_t seed) {
    const Target& target = materials_.targets[index];
    std::optional<Planned<FineTune>> trained;
    if (any_needs(study().grid.methods, &acquire::Needs::full_model))
      trained = add_model(graph, materials_, target.train, seed);
    cells_[{index, no_method, 0}].push_back(
        {.seed = seed,
         .trials = add_trials(graph, materials_, target, {"no source rows", seed}, trained)});

    std::vector<Planned<Rank>> rankings;
    for (const Arm& arm : arms_of(study().grid)) {
      const bool ranks_by_budget = any_needs({&arm.method, 1}, &acquire::Needs::budget);
      Planned<Rank> ranking;
      for (const std::size_t budget : study().grid.budgets) {
        if (ranks_by_budget || budget == study().grid.budgets.front())
          ranking = RankingPlanner{graph, materials_, target, links_, seed, budget}.add(arm.method);
        const TrialRequest top = top_of(materials_, target, arm, ranking, budget, seed);
        cells_[{index, arm.name, budget}].push_back(
            {seed, ranking, add_trials(graph, materials_, target, top)});
      }
      if (arm.within == WithinSource::best) rankings.push_back(ranking);
    }
    if (rankings.size() < 2) return;
    const auto compared =
        static_cast<double>(rankings.size() * rankings.size() * target.pool_size());
    agreements_.push_back(materials_.add(
        graph, CompareRankings{rankings},
        {fmt::format("{}: compare the rankings, seed {}", target.name, seed), 1e3 * compared}));
  }

  /// In the kinds of embedding that the methods use, so that they cost few more.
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

  Reduction score_cells(const store::Store& store, GridScores& scores) const {
    Scoreboard::Known known;
    Scoreboard board(materials_, graph, store, {"target", "method", "budget", "seed"}, known);
    std::map<CellKey, Verdict> means;
    for (const auto& [key, runs] : cells_) {
      const Target& target = materials_.targets[key.target];
      std::vector<Verdict> verdicts;
      for (const Run& run : runs) {
        const auto ranking = run.ranking ? find_result(store, graph, *run.ranking) : std::nullopt;
        const bool unknown_rows = run.ranking && !ranking;
        const std::vector<std::size_t> taken =
            ranking ? ranking->count_taken(key.budget, target.sources.size())
                    : std::vector<std::size_t>(target.sources.size());
        const Verdict& verdict = verdicts.emplace_back(
            board.add({target.name, key.method, whole(key.budget), whole(run.seed)}, target,
                      unknown_rows ? std::span<const sweep::TaskId>() : run.trials, taken));
        if (!verdict.has_scores()) continue;
        const stats::Cell cell{key.target, key.budget, run.seed};
        scores.dev[key.method][cell] = verdict.dev;
        scores.test[key.method][cell] = verdict.test;
        scores.taken[key.method][cell] = taken;
      }
      means[key] = over_seeds(verdicts);
    }
    return board.finish("Test " + board.caption() + "\n" + summarize(materials_, means));
  }

  const Materials& materials_;
  Cells cells_;
  ResultLinks links_;
  std::vector<Planned<CompareRankings>> agreements_;
  std::vector<TargetDistances> distances_;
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
