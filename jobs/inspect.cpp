// Per-example predictions and per-class scores, from the trials that a job has stored.

#include "jobs/inspect.hpp"

#include <fmt/ranges.h>

#include <set>

#include "domsweep/core/wording.hpp"
#include "jobs/last_run.hpp"
#include "jobs/operations/trials.hpp"
#include "jobs/outputs/variants.hpp"
#include "jobs/planning/materials.hpp"

namespace domsweep::jobs {
namespace {

constexpr std::size_t most_runs_shown = 10;

/// The columns that tell a job's runs apart: all before the scores and, in a search, the mixture.
Table keys_of(const config::Variant& variant, const Table& table, const Table::Row& row) {
  const bool is_mixture = std::ranges::count(table.columns(), "method") == 0;
  const auto scores = std::ranges::find(table.columns(), "dev");
  std::vector<std::string> columns(table.columns().begin(), scores);
  for (auto column = scores; is_mixture && column != table.columns().end(); ++column) {
    if (column->starts_with("n_")) columns.push_back(*column);
  }
  Table own(columns);
  Table::Row cells;
  for (const std::string& column : columns) cells.push_back(table.cell(row, column));
  own.add(cells);
  Table keys;
  keys.append(axes_of(variant), own);
  return keys;
}

Table list_examples(const Materials& materials, const Target& target, const Trial::Result& trial) {
  const Problem& problem = *materials.problem;
  const bool has_questions = materials.study.task.of_questions();
  const bool has_two_texts = has_questions || materials.corpus.has_pairs();
  std::vector<std::string> columns{"split", "id",         "file",    "line",
                                   "label", "prediction", "correct", "text"};
  if (has_two_texts) columns.emplace_back(has_questions ? "context" : "text_pair");
  Table table(columns);
  const auto add = [&](const char* split, const RowSet& rows, Predictions all) {
    for (std::size_t place = 0; const Predictions own : problem.by_row(rows.list(), all)) {
      const data::Row& row = *rows.list()[place++];
      Table::Row cells{split,
                       row.code(),
                       materials.corpus.domains[rows.domain].files[row.file],
                       whole(row.line),
                       materials.spelled_label(row),
                       problem.spell(Input(&row), own),
                       whole(problem.is_right(row, own) ? 1 : 0),
                       row.text};
      if (has_two_texts) cells.emplace_back(std::string(row.other_text()));
      table.add(std::move(cells));
    }
  };
  add("dev", target.dev, trial.dev());
  add("test", target.test, trial.test());
  return table;
}

Table score_classes(const Materials& materials, const Target& target, const Trial::Result& trial) {
  const std::vector<std::string> labels = materials.corpus.spellings_scored();
  Table table({"split", "label", "support", "precision", "recall", "f1"});
  const auto add = [&](const char* split, const RowSet& rows, Predictions all) {
    for (std::size_t number = 0;
         const stats::ClassCounts& own : materials.problem->count_by_class(rows.list(), all)) {
      table.add_rounded({split, labels[number++], static_cast<std::int64_t>(own.actual),
                         own.precision(), own.recall(), own.f1()});
    }
  };
  add("dev", target.dev, trial.dev());
  add("test", target.test, trial.test());
  return table;
}

void show_classes(const Table& keys, const Table& classes) {
  std::vector<std::string> title;
  for (const std::string& column : keys.columns())
    title.push_back(column + '=' + Table::as_text(keys.cell(keys.rows().front(), column)));
  std::vector<std::vector<std::string>> shown{{"on test", "support", "precision", "recall", "f1"}};
  for (const Table::Row& row : classes.rows()) {
    if (Table::as_text(classes.cell(row, "split")) != "test") continue;
    auto& cells = shown.emplace_back();
    for (const char* column : {"label", "support"})
      cells.push_back(Table::as_text(classes.cell(row, column)));
    for (const char* column : {"precision", "recall", "f1"}) {
      const double score = std::get<double>(classes.cell(row, column));
      cells.push_back(std::isnan(score) ? "-" : fmt::format("{:.2f}", score));
    }
  }
  fmt::print("{}\n{}\n", fmt::join(title, " "), shown.size() > 1 ? format_table(shown) : "");
}

/// A table that is written a run at a time, since all of a study's may not fit in memory.
class RunFile {
 public:
  explicit RunFile(fs::path file) : file_(std::move(file)) {
    if (!file_.empty() && file_.extension() != ".csv" && file_.extension() != ".jsonl")
      throw InputError("{}: give a name that ends in .csv or .jsonl", file_.string());
  }

  bool is_wanted() const { return !file_.empty(); }

  void add(const Table& keys, const Table& own) {
    if (!is_wanted()) return;
    const bool is_first = !contents_;
    if (is_first) {
      fs::create_directories(fs::absolute(file_).parent_path());
      contents_.emplace(file_);
    }
    Table table;
    table.append(keys, own);
    contents_->append(file_.extension() == ".csv" ? table.to_csv(is_first) : table.to_json_lines());
  }

  /// An existing file with other contents is set aside, not overwritten.
  void commit() {
    if (!contents_) return;
    contents_->sync();
    if (fs::exists(file_) && read_file(file_) != read_file(contents_->temporary_path()))
      set_aside(file_);
    contents_->commit();
    fmt::print("Wrote {}\n", file_.string());
  }

 private:
  fs::path file_;
  std::optional<AtomicFile> contents_;
};

class RunFilter {
 public:
  explicit RunFilter(std::span<const std::string> conditions) {
    for (const std::string& condition : conditions) {
      const std::size_t equals = condition.find('=');
      if (equals == std::string::npos)
        throw InputError("found {}, expected column=value, as in seed=0", quote(condition));
      wanted_[condition.substr(0, equals)].insert(condition.substr(equals + 1));
    }
  }

  bool takes(const Table& keys) {
    bool is_met = true;
    for (const auto& [column, values] : wanted_) {
      if (std::ranges::count(keys.columns(), column) == 0)
        throw InputError("no column is named {}; {}", quote(column),
                         suggest(column, keys.columns()));
      const std::string value = Table::as_text(keys.cell(keys.rows().front(), column));
      seen_[column].insert(value);
      is_met &= values.contains(value);
    }
    return is_met;
  }

  [[noreturn]] void refuse() const {
    for (const auto& [column, seen] : seen_) {
      for (const std::string& value : wanted_.at(column)) {
        if (seen.contains(value)) continue;
        throw InputError("no run with scores has {}={}; {}", column, value,
                         suggest(value, std::vector(seen.begin(), seen.end())));
      }
    }
    throw InputError("no run with scores meets all of those conditions");
  }

 private:
  std::map<std::string, std::set<std::string>> wanted_;
  std::map<std::string, std::set<std::string>> seen_;
};

}  // namespace

void inspect_runs(const Output& output, const Job& job, const Inspection& wanted) {
  output.require();
  RunFilter filter(wanted.conditions);
  RunFile predictions(wanted.predictions);
  RunFile classes(wanted.classes);
  std::size_t found = 0;
  reduce_last_run(output, job, [&](const Materials& materials, const Reduction& reduction) {
    for (const ScoredRun& run : reduction.runs) {
      const Table keys = keys_of(materials.study.variant, reduction.rows, run.row);
      if (!filter.takes(keys)) continue;
      const Target& target = *std::ranges::find(
          materials.targets, Table::as_text(reduction.rows.cell(run.row, "target")), &Target::name);
      const Trial::Result trial = find_result<Trial::Result>(output.store(), run.trial).value();
      const Table scores = score_classes(materials, target, trial);
      if (++found <= most_runs_shown) show_classes(keys, scores);
      classes.add(keys, scores);
      if (predictions.is_wanted()) predictions.add(keys, list_examples(materials, target, trial));
    }
  });
  if (found == 0) filter.refuse();
  if (found > most_runs_shown)
    fmt::print("Those are the first {} of {}.\n", most_runs_shown, count_of(found, "run"));
  predictions.commit();
  classes.commit();
}

}  // namespace domsweep::jobs
