// The selection: one method's best rows, for someone to label.

#include <fmt/ranges.h>

#include "domsweep/core/wording.hpp"
#include "jobs/inputs/method_needs.hpp"
#include "jobs/job.hpp"
#include "jobs/outputs/selection_files.hpp"
#include "tasks/ranking.hpp"

namespace domsweep::jobs {
namespace {

Scope select_scope(const config::Study& study) {
  return {.written = study.select.written,
          .targets = {study.select.target},
          .methods = {study.select.method},
          .work = {.units = 1}};
}

void require_select_pool(const config::Study& study, const Target& target) {
  target.require_sources();
  if (study.select.budget > target.pool_size()) {
    throw InputError(
        "the budget is {}, but the sources offer {} not labelled yet; lower it, add a source, or "
        "raise split.pool from {}",
        with_commas(study.select.budget), count_of(target.pool_size(), "different text"),
        with_commas(study.split.pool));
  }
  if (target.dev.size() == 0 && any_needs({&study.select.method, 1}, &acquire::Needs::child_scores))
    throw InputError("{} needs dev rows; raise select.holdout", study.select.method);
}

/// With DAL-T for each DAL-E, which has no answer if the model makes too few errors.
std::string stand_in_for(std::string method) {
  for (std::size_t at = 0; (at = method.find("dal-e", at)) != std::string::npos;)
    method.replace(at, 5, "dal-t");
  return method;
}

class SelectPlan final : public Plan {
 public:
  explicit SelectPlan(const Materials& materials) : materials_(materials) { rank(); }

  Choice choose(const store::Store& store) const override {
    const auto ranking = store.find(graph.name_of(ranking_));
    const bool undefined = ranking && ranking->contains("undefined");
    return undefined && stand_in_for(method_) != method_ ? Choice(1) : Choice();
  }

  void extend(const Choice& /*choice*/) override {
    method_ = stand_in_for(method_);
    rank();
  }

  Reduction reduce(const store::Store& store) const override {
    Reduction reduction;
    reduction.deliver = [](const Output&) { return "No new selection was written."; };
    link_exhibits(exhibits_, graph, store, reduction.details);
    const auto ranking = store.find(graph.name_of(ranking_));
    if (!ranking) return reduction;
    if (ranking->contains("undefined")) {
      const std::string reason = store::field<std::string>(*ranking, "undefined");
      reduction.caveats = {
          fmt::format("{} has no answer: {}. Try another method.", method_, reason)};
      reduction.diverged = {{graph[ranking_].title, reason}};
      return reduction;
    }
    if (method_ != settings().method) {
      reduction.caveats = {
          fmt::format("The model makes too few errors for {} to learn from, so {} was used.",
                      settings().method, method_)};
    }
    reduction.rows = list_rows(*ranking);
    describe_allocation(count_taken(*ranking, target(), settings().budget), reduction);
    reduction.deliver = [this, rows = reduction.rows](const Output& output) {
      write_selection(output, rows, materials_.study.task, materials_.corpus.labels);
      return fmt::format("Fill in the {} column of {}, then run this again or run train.",
                         label_column(), (output.folder() / selection_csv).string());
    };
    return reduction;
  }

 private:
  const config::Select& settings() const { return materials_.study.select; }
  const Target& target() const { return materials_.targets.front(); }
  bool of_questions() const { return materials_.study.task == config::qa_task; }
  const char* label_column() const { return of_questions() ? "answer" : "label"; }

  void rank() {
    ranking_ = add_ranking(graph, materials_, target(),
                           {method_, materials_.study.seeds.front(), settings().budget}, exhibits_);
  }

  Table list_rows(const store::Record& ranking) const {
    std::vector<std::string> columns{"rank", "domain", "id", "score", "text"};
    if (of_questions()) columns.emplace_back("context");
    columns.insert(columns.end(), {label_column(), "file", "line"});
    Table table(columns);
    const auto& scores = store::field<std::vector<float>>(ranking, "score");
    for (const Pick& pick : top_picks(ranking, settings().budget)) {
      const RowRef picked = target().row_at(pick);
      const data::Domain& domain = materials_.corpus.domains[picked.domain];
      const data::Row& row = picked.in(materials_.corpus);
      const std::size_t place = table.rows().size();
      const double score = std::isfinite(scores[place]) ? scores[place] : blank;
      Table::Row cells{whole(place + 1), domain.name, row.code(), score, row.text};
      if (row.passage) cells.emplace_back(*row.passage);
      cells.insert(cells.end(), {"", domain.files[row.file], whole(row.line)});
      table.add_rounded(std::move(cells));
    }
    return table;
  }

  void describe_allocation(std::span<const std::size_t> taken, Reduction& reduction) const {
    Table table({"source", "pool", "selected", "share"});
    std::vector<std::vector<std::string>> shown{table.columns()};
    for (std::size_t source = 0; source < taken.size(); ++source) {
      const RowSet& rows = target().sources[source].rows;
      const double share =
          100 * static_cast<double>(taken[source]) / static_cast<double>(settings().budget);
      table.add_rounded(
          {materials_.domain_name(rows), whole(rows.size()), whole(taken[source]), share});
      shown.push_back({materials_.domain_name(rows), with_commas(rows.size()),
                       with_commas(taken[source]), fmt::format("{:.0f}%", share)});
    }
    reduction.tables["allocation"] = table;
    reduction.summary = format_table(shown);
    reduction.findings = {fmt::format("{} chose {} of {} for {}, given {}.", method_,
                                      with_commas(settings().budget),
                                      count_of(target().pool_size(), "row"), target().name,
                                      count_of(target().labelled.size(), "training row"))};
  }

  const Materials& materials_;
  std::string method_ = settings().method;
  Exhibits exhibits_;
  sweep::TaskId ranking_ = 0;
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
