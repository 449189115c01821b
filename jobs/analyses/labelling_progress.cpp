#include "jobs/analyses/labelling_progress.hpp"

#include <unordered_map>

#include "domsweep/core/wording.hpp"
#include "domsweep/stats/calibration.hpp"
#include "jobs/analyses/gain_forecast.hpp"
#include "jobs/planning/add_embeddings.hpp"
#include "jobs/planning/method_needs.hpp"

namespace domsweep::jobs {
namespace {

bool last_round_found_a_class(const Target& target) {
  std::unordered_map<std::int64_t, std::size_t> earlier_rows;
  for (const data::Row* row : target.labelled.list()) ++earlier_rows[row->class_number];
  for (const data::Row* row : target.rounds.back().list()) {
    if (--earlier_rows[row->class_number] == 0) return true;
  }
  return false;
}

}  // namespace

LabellingProgress::LabellingProgress(sweep::TaskGraph& graph, const Materials& materials)
    : graph_(graph), materials_(materials), sources_(graph, materials) {
  const config::Study& study = materials.study;
  if (!study.task.has_one_class_a_row() || !needs_sentence_model(study, {&study.select.method, 1}))
    return;
  constexpr acquire::Embedding kind = acquire::Embedding::whole;
  const ProbePlanner probes(graph, materials, target(), kind, 0);
  const std::size_t last = target().rounds.size();
  if (!probes.can_fit(last)) return;
  const auto apply = [&](std::size_t round, const RowSet& shard) {
    return materials.add(
        graph,
        ApplyProbe{probes.fit(round), add_embeddings(graph, materials, kind, target(), 0, shard)},
        {"apply a probe to " + materials.domain_name(shard),
         1e4 * static_cast<double>(shard.size())});
  };
  for (const RowSet& source : target().sources) {
    for (const RowSet& shard : pool_shards(materials.corpus, source.domain))
      on_pool_.push_back(apply(last, shard));
  }

  if (target().train.size() > 1) sources_.leave_each_out(probes);

  const RowSet nearest = target().spare.size() > 0
                             ? target().spare
                             : std::ranges::max(target().sources, {}, &RowSet::size);
  const RowSet sample = pool_shards(materials.corpus, nearest.domain).front();
  std::vector<std::int64_t> labels;
  for (std::size_t round = 0; round <= last; ++round) {
    std::ranges::copy(classes_of(probes.labelled()[round].rows.list()), std::back_inserter(labels));
    if (!probes.can_fit(round)) continue;
    rounds_.push_back(
        {round, labels,
         target().train.size() > 1 ? std::optional(probes.score(round)) : std::nullopt,
         apply(round, sample)});
  }
}

std::vector<std::string> LabellingProgress::suggest(const store::Store& store,
                                                    std::span<const Pick> picks) const {
  std::unordered_map<std::int64_t, Prediction> by_id;
  for (const Planned<ApplyProbe>& shard : on_pool_) {
    const auto result = find_result(store, graph_, shard);
    if (!result || result->no_answer()) return {};
    for (std::size_t row = 0; const std::int64_t id : shard->rows->rows.ids())
      by_id[id] = result->predictions()[row++];
  }
  if (by_id.empty()) return {};
  std::vector<std::string> classes;
  for (const Pick& pick : picks)
    classes.push_back(
        materials_.corpus.spellings[by_id.at(target().row_at(pick).in(materials_.corpus).id())]);
  return classes;
}

void LabellingProgress::describe(const store::Store& store, Reduction& reduction) const {
  sources_.describe(store, reduction);
  Table table({"round", "labels", "accuracy", "low", "high", "changed", "next_gain", "next_low",
               "next_high"});
  const std::vector<std::int64_t> truth = classes_of(target().train.list());
  store::Integers earlier_own;
  store::Integers earlier_sample;
  std::string finding;
  for (const Round& round : rounds_) {
    const auto on_sample = find_result(store, graph_, round.on_sample);
    const auto held_out = round.score ? find_result(store, graph_, *round.score) : std::nullopt;
    if (!on_sample || on_sample->no_answer() || (round.score && !held_out)) return;
    const store::Integers own = held_out ? held_out->predictions() : store::Integers();
    stats::Interval accuracy{blank, blank, blank};
    if (held_out) {
      accuracy = stats::share_interval(stats::classification_scores(truth, own).front() / 100,
                                       truth.size());
    }
    const double changed =
        earlier_sample.empty()
            ? blank
            : percent_changed({earlier_own, own}, {earlier_sample, on_sample->predictions()});
    earlier_own = own;
    earlier_sample = on_sample->predictions();
    const stats::Interval next = forecast_gain(changed, round.labels);
    table.add_rounded({whole(round.number), whole(round.labels.size()), accuracy.mean, accuracy.low,
                       accuracy.high, changed, next.mean, next.low, next.high});
    if (std::isnan(changed)) continue;
    finding = fmt::format(
        "The last round changed about {:.1f}% of a linear probe's predictions. Another as large is "
        "likely to add {:.1f} points of accuracy ({:+.1f} to {:+.1f}), {}.",
        changed, next.mean, next.low, next.high,
        advice_on(next.mean, last_round_found_a_class(target())));
  }
  reduction.tables["rounds"] = table;
  if (!finding.empty()) reduction.findings.push_back(finding);
}

}  // namespace domsweep::jobs
