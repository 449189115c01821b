#include "jobs/analyses/source_worth.hpp"

#include <unordered_map>

#include "domsweep/core/wording.hpp"
#include "domsweep/stats/intervals.hpp"

namespace domsweep::jobs {
namespace {

/// In points. Accuracy itself moves too little on a few dozen rows.
stats::Interval gain_in_brier_score(const ScoreProbe::Result& with,
                                    const ScoreProbe::Result& without) {
  std::vector<stats::Observation> gains;
  gains.reserve(with.errors().size());
  for (std::size_t row = 0; row < with.errors().size(); ++row)
    gains.push_back({row, 0, 100.0 * (without.errors()[row] - with.errors()[row])});
  return stats::mean_interval(gains);
}

}  // namespace

SourceWorth::SourceWorth(const sweep::TaskGraph& graph, const Materials& materials)
    : graph_(graph), materials_(materials) {
  std::unordered_map<Digest, const std::string*> origins;
  for (const data::Domain& domain : materials.corpus.domains) {
    for (const data::RowIndex row : domain.pool)
      origins.emplace(domain.rows[row].place, &domain.name);
  }
  for (const RowSet& round : target().rounds) {
    for (const data::Row* row : round.list()) {
      const auto origin = origins.find(row->place);
      returned_[origin == origins.end() ? "elsewhere" : *origin->second].push_back(row);
    }
  }
}

void SourceWorth::leave_each_out(const ProbePlanner& probes) {
  const std::size_t rounds = target().rounds.size();
  with_all_ = probes.score(rounds);
  for (const auto& [source, rows] : returned_)
    without_.emplace(source, probes.score(rounds, LabelledRows(rows).texts()));
}

Table SourceWorth::count_labels() const {
  std::map<std::pair<std::int64_t, std::string>, std::size_t> counts;
  for (const data::Row* row : target().train.list()) ++counts[{row->class_number, target().name}];
  for (const auto& [source, rows] : returned_) {
    for (const data::Row* row : rows) ++counts[{row->class_number, source}];
  }
  Table table({"label", "source", "rows"});
  for (const auto& [key, rows] : counts)
    table.add({materials_.corpus.spellings[key.first], key.second, whole(rows)});
  return table;
}

void SourceWorth::describe(const store::Store& store, Reduction& reduction) const {
  if (materials_.study.task.has_one_class_a_row())
    reduction.tables["label_counts"] = count_labels();
  const auto with = with_all_ ? find_result(store, graph_, *with_all_) : std::nullopt;
  if (!with) return;
  Table& table = reduction.tables["sources"] = Table({"source", "rows", "gain", "low", "high"});
  for (const auto& [source, planned] : without_) {
    const auto without = find_result(store, graph_, planned);
    if (!without) continue;
    const stats::Interval gain = gain_in_brier_score(*with, *without);
    const std::size_t rows = returned_.at(source).size();
    table.add_rounded({source, whole(rows), gain.mean, gain.low, gain.high});
    if (!gain.is_below_zero()) continue;
    reduction.findings.push_back(fmt::format(
        "{} seems to hurt: with its {}, a linear probe's Brier score on your own rows is {:.1f} "
        "points worse ({:.1f} to {:.1f}). Check those labels, or leave that source out.",
        source, count_of(rows, "labelled row"), -gain.mean, -gain.high, -gain.low));
  }
}

}  // namespace domsweep::jobs
