// The selection: one method's best rows, for someone to label.

#include <fmt/ranges.h>

#include "domsweep/core/wording.hpp"
#include "jobs/analyses/labelling_progress.hpp"
#include "jobs/job.hpp"
#include "jobs/operations/suggesting.hpp"
#include "jobs/outputs/selection_files.hpp"
#include "jobs/planning/add_ranking.hpp"
#include "jobs/planning/add_training.hpp"
#include "jobs/planning/method_needs.hpp"

namespace domsweep::jobs {
namespace {

Scope select_scope(const config::Study& study) {
  return {.written = study.select.written,
          .targets = {study.select.target},
          .methods = {study.select.method},
          .work = {.units = 1}};
}

/// Random rows, if the method needs a model and there are no labels to train one on.
config::MethodExpression first_choice(const config::Study& study, const Target& target) {
  const bool lacks_model = target.labelled.size() == 0 &&
                           any_needs({&study.select.method, 1}, &acquire::Needs::any_model);
  return lacks_model ? config::MethodExpression{.name = acquire::random_method}
                     : study.select.method;
}

void require_select_pool(const config::Study& study, const data::Corpus& corpus,
                         const Target& target) {
  target.require_sources();
  const config::MethodExpression method = first_choice(study, target);
  const auto needs = [&](const auto& test) { return any_needs({&method, 1}, test); };
  if (needs(&acquire::Needs::any_model)) target.require_two_classes(corpus);
  if (target.train.size() == 0 && needs(&acquire::Needs::target_rows)) {
    throw InputError(
        "{} needs labelled rows of your own; give them as --target, or use --method herding",
        study.select.method.name);
  }
  if (study.select.budget > target.pool_size()) {
    throw InputError(
        "the budget is {}, but the sources offer {} not labelled yet; lower it, add a source, or "
        "raise split.pool from {}",
        with_commas(study.select.budget), count_of(target.pool_size(), "different text"),
        with_commas(study.split.pool));
  }
  if (target.dev.size() == 0 && needs(&acquire::Needs::child_scores))
    throw InputError("{} needs dev rows; raise select.holdout", study.select.method.name);
}

/// Replaces each DAL-E by DAL-T, since DAL-E is undefined if the model makes too few errors.
config::MethodExpression stand_in_for(const config::MethodExpression& method) {
  return method.with_leaves([](const std::string& leaf) {
    static const std::map<std::string, std::string> others{{"dal-e", "dal-t"},
                                                           {"dal-e-task", "dal-t-task"}};
    return others.contains(leaf) ? others.at(leaf) : leaf;
  });
}

/// A round's picks cannot learn from one another's labels. That matters most while labels are few.
std::optional<std::size_t> smaller_round(const config::Study& study, std::size_t labelled) {
  constexpr std::size_t smallest_round = 100;
  const bool learns = any_needs({&study.select.method, 1}, [&](const acquire::Needs& needs) {
    return needs.any_model() || (needs.probe && study.task.has_one_class_a_row());
  });
  const std::size_t rows = std::max(smallest_round, labelled / 2);
  return learns && study.select.budget > 2 * rows ? std::optional(rows) : std::nullopt;
}

class SelectPlan final : public Plan {
 public:
  explicit SelectPlan(const Materials& materials) : materials_(materials) { rank(); }

  Choice choose(const store::Store& store) const override {
    const auto ranking = find_result(store, graph, ranking_);
    const std::optional<NoAnswer> none = ranking ? ranking->no_answer() : std::nullopt;
    const bool undefined = none && !none->diverged;
    return undefined && stand_in_for(method_).name != method_.name ? Choice(1) : Choice();
  }

  void extend(const Choice& /*choice*/) override {
    method_ = stand_in_for(method_);
    rank();
  }

  Reduction reduce(const store::Store& store) const override {
    Reduction reduction;
    reduction.deliver = [](const Output&) { return "No new selection was written."; };
    link_results(links_, graph, store, reduction.details);
    const auto ranking = find_result(store, graph, ranking_);
    if (!ranking) return reduction;
    if (const auto none = ranking->no_answer()) {
      reduction.caveats = {
          fmt::format("{} has no answer: {}. Try another method.", method_.name, none->reason)};
      reduction.diverged = {{graph[ranking_.task].title, none->reason}};
      return reduction;
    }
    if (method_.name != settings().method.name) {
      reduction.caveats = {fmt::format("{} for {} to learn from, so {} was used.",
                                       target().labelled.size() == 0
                                           ? "There are no labels yet"
                                           : "The model makes too few errors",
                                       settings().method.name, method_.name)};
    }
    reduction.rows = list_rows(*ranking, suggest(store, *ranking));
    describe_allocation(ranking->count_taken(settings().budget, target().sources.size()),
                        reduction);
    progress_.describe(store, reduction);
    if (const auto rows = smaller_round(materials_.study, target().labelled.size())) {
      reduction.findings.push_back(fmt::format(
          "{} learns from the labels that come back, so small rounds get more from a budget: if "
          "you can, label only the first {} rows, and select again.",
          settings().method.name, with_commas(*rows)));
    }
    reduction.weights = weights_in(graph);
    reduction.deliver = [this, rows = reduction.rows,
                         selected = selected_rows(*ranking)](const Output& output) {
      write_selection(output, rows, selected, materials_.study.task, materials_.corpus.spellings);
      return fmt::format("Fill in the {} column of {}, then run this again or run train.{}",
                         label_column(), (output.folder() / selection_csv).string(),
                         materials_.study.task.of_label_sets()
                             ? " Put | between labels, and write none where no label applies."
                             : "");
    };
    return reduction;
  }

 private:
  const config::Select& settings() const { return materials_.study.select; }
  const Target& target() const { return materials_.targets.front(); }
  bool of_questions() const { return materials_.study.task.of_questions(); }
  const char* label_column() const { return of_questions() ? "answer" : "label"; }

  void rank() {
    ranking_ =
        RankingPlanner{
            graph, materials_, target(), links_, materials_.study.seeds.front(), settings().budget}
            .add(method_);
    if (!suggests_by_fine_tune()) return;
    const std::size_t budget = settings().budget;
    const auto model =
        add_model(graph, materials_, target().labelled, materials_.study.seeds.front());
    suggestions_ = materials_.add(
        graph, Suggest{model, ranking_, budget, materials_.int8_for(materials_.models.task)},
        {"suggest labels", materials_.flops(target().sources.front().domain, budget)});
  }

  /// Random rows may be for a test set, whose labels no model should sway.
  bool suggests_by_fine_tune() const {
    return settings().suggests && !progress_.has_probe() &&
           method_.name != acquire::random_method && target().labelled.size() > 0 &&
           (of_questions() || materials_.corpus.labels.size() > 1);
  }

  std::vector<std::string> suggest(const store::Store& store, const Rank::Result& ranking) const {
    if (!suggestions_) return progress_.suggest(store, ranking.top(settings().budget));
    const auto found = find_result(store, graph, *suggestions_);
    if (!found || found->no_answer()) return {};
    std::vector<std::string> labels;
    for (const RowList rows = selected_rows(ranking); const Predictions own : found->by_row())
      labels.push_back(materials_.problem->spell(Input(rows[labels.size()]), own));
    return labels;
  }

  RowList selected_rows(const Rank::Result& ranking) const {
    RowList rows;
    for (const Pick& pick : ranking.top(settings().budget))
      rows.push_back(&target().row_at(pick).in(materials_.corpus));
    return rows;
  }

  Table list_rows(const Rank::Result& ranking, std::span<const std::string> suggestions) const {
    std::vector<std::string> columns{"rank", "domain", "id", "score", "text"};
    if (of_questions()) columns.emplace_back("context");
    if (materials_.corpus.has_pairs()) columns.emplace_back("text_pair");
    columns.insert(columns.end(), {label_column(), "file", "line"});
    if (!suggestions.empty()) columns.emplace_back(suggestion_column);
    Table table(columns);
    const auto& scores = ranking.scores();
    for (const Pick& pick : ranking.top(settings().budget)) {
      const RowRef picked = target().row_at(pick);
      const data::Domain& domain = materials_.corpus.domains[picked.domain];
      const data::Row& row = picked.in(materials_.corpus);
      const std::size_t place = table.rows().size();
      const double score = std::isfinite(scores[place]) ? scores[place] : blank;
      Table::Row cells{whole(place + 1), domain.name, row.code(), score, row.text};
      if (!row.other_text().empty()) cells.emplace_back(std::string(row.other_text()));
      cells.insert(cells.end(), {"", domain.files[row.file], whole(row.line)});
      if (!suggestions.empty()) cells.emplace_back(suggestions[place]);
      table.add_rounded(std::move(cells));
    }
    return table;
  }

  void describe_allocation(std::span<const std::size_t> taken, Reduction& reduction) const {
    Table table({"source", "pool", "selected", "share"});
    std::vector<std::vector<std::string>> shown{table.columns()};
    for (std::size_t source = 0; source < taken.size(); ++source) {
      const RowSet& rows = target().sources[source];
      const double share =
          100 * static_cast<double>(taken[source]) / static_cast<double>(settings().budget);
      table.add_rounded(
          {materials_.domain_name(rows), whole(rows.size()), whole(taken[source]), share});
      shown.push_back({materials_.domain_name(rows), with_commas(rows.size()),
                       with_commas(taken[source]), fmt::format("{:.0f}%", share)});
    }
    reduction.tables["allocation"] = table;
    reduction.summary = format_table(shown);
    reduction.findings = {fmt::format("{} chose {} of {}{}, given {}.", method_.name,
                                      with_commas(settings().budget),
                                      count_of(target().pool_size(), "row"),
                                      target().train.size() > 0 ? " for " + target().name : "",
                                      count_of(target().labelled.size(), "training row"))};
  }

  const Materials& materials_;
  config::MethodExpression method_ = first_choice(materials_.study, target());
  ResultLinks links_;
  Planned<Rank> ranking_;
  std::optional<Planned<Suggest>> suggestions_;
  LabellingProgress progress_{graph, materials_};
};

}  // namespace

const Job& select_job() {
  static const Job job{.name = "select",
                       .purpose = "Choose the rows to label next",
                       .unit = "ranking",
                       .use = config::Use::selection,
                       .scope = select_scope,
                       .require_pool = require_select_pool,
                       .plan = make_plan<SelectPlan>};
  return job;
}

}  // namespace domsweep::jobs
