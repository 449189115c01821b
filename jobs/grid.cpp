// The grid: method x target x budget x seed, beside each target's model with no source rows.
#include <algorithm>
#include <map>
#include <tuple>

#include "domsweep/core/wording.hpp"
#include "jobs/job.hpp"
#include "jobs/scoreboard.hpp"
#include "jobs/tasks/ranking.hpp"

namespace domsweep::jobs {
namespace {

constexpr const char* no_method = "none";

struct CellKey {
  std::size_t target;
  std::string method;
  std::size_t budget;

  auto operator<=>(const CellKey&) const = default;
};

struct Run {
  std::size_t seed;
  std::optional<sweep::TaskId> ranking;
  std::vector<sweep::TaskId> trials;
};

using Cells = std::map<CellKey, std::vector<Run>>;

/// A method, and which of each source's rows are taken at its counts.
struct Arm {
  std::string name;
  const acquire::Method* method;
  Examples examples = Examples::best;
};

/// In order of name.
std::vector<Arm> arms_of(const config::Grid& grid) {
  std::vector<Arm> arms;
  for (const std::string& name : grid.methods) {
    const acquire::Method* method = &acquire::method_named(name);
    arms.push_back({name, method});
    if (std::ranges::count(grid.domains_or_examples, name) == 0) continue;
    arms.push_back({name + ":random", method, Examples::random});
    arms.push_back({name + ":worst", method, Examples::worst});
  }
  std::ranges::sort(arms, {}, &Arm::name);
  return arms;
}

bool any_method(const config::Study& study, bool (*test)(const acquire::Needs&)) {
  return std::ranges::any_of(arms_of(study.grid),
                             [&](const Arm& arm) { return test(arm.method->needs); });
}

bool needs_sentence_model(const acquire::Needs& needs) {
  return needs.embedding != acquire::Embedding::none && needs.embedding != acquire::Embedding::task;
}
bool needs_full_model(const acquire::Needs& needs) {
  return needs.uncertainty || needs.disagreement || needs.child_scores;
}

Scope scope(const config::Study& study) {
  const config::Grid& grid = study.grid;
  const auto cells =
      static_cast<double>(grid.targets.size() * arms_of(grid).size() * grid.budgets.size());
  const auto repeats = static_cast<double>(study.seeds.size() * study.train.settings.size());
  return {.written = grid.written,
          .targets = grid.targets,
          .needs_embeddings = any_method(study, needs_sentence_model),
          .work = {.units = cells,
                   .fine_tunes = (cells + static_cast<double>(grid.targets.size())) * repeats}};
}

void require_pool(const config::Study& study, const Target& target) {
  if (study.grid.methods.empty() || study.grid.budgets.back() <= target.pool_size()) return;
  throw InputError(
      "grid.budgets asks for {} rows, but the pool for {} has {}; lower the budget, or "
      "raise split.pool",
      with_commas(study.grid.budgets.back()), target.name, with_commas(target.pool_size()));
}

Acquisition top_of(const Materials& materials, const Target& target, const Arm& arm,
                   sweep::TaskId ranking, std::size_t budget, std::size_t seed) {
  Hasher labels;
  double pool_flops = 0;
  for (const Source& source : target.sources) {
    labels.add(source.rows.texts_and_labels);
    pool_flops += materials.flops(source.rows);
  }
  return {.title = fmt::format("{} at {}", arm.name, budget),
          .settings = digest_of(budget, static_cast<int>(arm.examples), labels.digest()),
          .ranking = ranking,
          .forward_flops =
              pool_flops * static_cast<double>(budget) / static_cast<double>(target.pool_size()),
          .pick = [budget, examples = arm.examples, seed](sweep::Inputs inputs) {
            return pick_rows(*inputs[0], budget, examples, seed);
          }};
}

std::vector<std::size_t> count_taken(const std::optional<store::Record>& ranking,
                                     const Target& target, std::size_t budget) {
  std::vector<std::size_t> taken(target.sources.size());
  if (!ranking || ranking->contains("undefined")) return taken;
  for (const Pick& pick : top_picks(*ranking, budget)) ++taken[pick.source];
  return taken;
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

Reduction reduce(const Materials& materials, const Cells& cells, const Exhibits& exhibits,
                 const sweep::TaskGraph& graph, const store::Store& store) {
  Scoreboard board(materials, graph, store, {"target", "method", "budget", "seed"});
  std::map<CellKey, Verdict> means;
  for (const auto& [key, runs] : cells) {
    const Target& target = materials.targets[key.target];
    std::vector<Verdict> verdicts;
    for (const Run& run : runs) {
      const auto ranking = run.ranking ? store.find(graph.name_of(*run.ranking)) : std::nullopt;
      const bool unknown_rows = run.ranking && !ranking;
      verdicts.push_back(board.add({target.name, key.method, whole(key.budget), whole(run.seed)},
                                   target,
                                   unknown_rows ? std::span<const sweep::TaskId>() : run.trials,
                                   count_taken(ranking, target, key.budget)));
    }
    means[key] = over_seeds(verdicts);
  }

  Reduction reduction =
      board.finish("Test " + board.caption() + "\n" + summarize(materials, means));
  for (const auto& [name, task] : exhibits) {
    const fs::path file = store.path_of(graph.name_of(task));
    if (fs::exists(file))
      reduction.details[name] = store::Link{file.parent_path().filename() / file.filename()};
  }
  return reduction;
}

Plan plan(const Materials& materials) {
  const config::Study& study = materials.study;
  sweep::TaskGraph graph;
  Cells cells;
  Exhibits exhibits;
  for (std::size_t index = 0; index < materials.targets.size(); ++index) {
    const Target& target = materials.targets[index];
    for (const std::size_t seed : study.seeds) {
      std::optional<sweep::TaskId> trained;
      if (any_method(study, needs_full_model))
        trained = add_model(graph, materials, target.train, seed);
      cells[{index, no_method, 0}].push_back(
          {.seed = seed,
           .trials =
               add_trials(graph, materials, target, seed, {.title = "no source rows"}, trained)});

      for (const Arm& arm : arms_of(study.grid)) {
        const sweep::TaskId ranking =
            add_ranking(graph, materials, target, *arm.method, seed, exhibits);
        for (const std::size_t budget : study.grid.budgets) {
          const Acquisition top = top_of(materials, target, arm, ranking, budget, seed);
          cells[{index, arm.name, budget}].push_back(
              {seed, ranking, add_trials(graph, materials, target, seed, top)});
        }
      }
    }
  }
  return {std::move(graph),
          std::bind_front(reduce, std::cref(materials), std::move(cells), std::move(exhibits))};
}

}  // namespace

const Job& grid_job() {
  static const Job job{
      .name = "grid",
      .purpose = "Compare methods of choosing rows: method x target x budget x seed",
      .unit = "cell",
      .how_to_shrink = "list fewer targets, budgets, seeds or hyperparameters",
      .scope = scope,
      .require_pool = require_pool,
      .plan = plan};
  return job;
}

}  // namespace domsweep::jobs
