#include "jobs/analyses/labelling_progress.hpp"

#include <unordered_map>

#include "domsweep/core/wording.hpp"
#include "domsweep/stats/calibration.hpp"
#include "jobs/planning/add_embeddings.hpp"
#include "jobs/planning/method_needs.hpp"

namespace domsweep::jobs {
namespace {

// A round can raise the accuracy by at most the share of predictions that it changes. On the
// development sets of tests/bench/quality.py, these multiples of the last round's share bounded the
// next round's gain.
constexpr double least_gain = -0.1;
constexpr double likely_gain = 0.1;
constexpr double most_gain = 0.35;

// In points of accuracy.
constexpr double gain_by_chance = 0.5;
constexpr double gain_worth_a_round = 0.5;

double percent_differing(const store::Integers& one, const store::Integers& other) {
  double count = 0;
  for (std::size_t row = 0; row < one.size(); ++row) count += one[row] == other[row] ? 0 : 1;
  return 100 * count / static_cast<double>(one.size());
}

const char* advice(double gain, const Target& target) {
  if (gain >= gain_worth_a_round) return "so more labels are worth having";
  const std::vector<std::int64_t> all = classes_of(target.labelled.list());
  const std::vector<std::int64_t> last = classes_of(target.rounds.back().list());
  const auto is_new = [&](std::int64_t each) {
    return std::ranges::count(all, each) == std::ranges::count(last, each);
  };
  return std::ranges::any_of(last, is_new) ? "but the last one found a new class, so go on"
                                           : "so you can stop, unless rare classes matter";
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
  for (std::size_t round = 0, labels = 0; round <= last; ++round) {
    labels += probes.labelled()[round].rows.size();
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
  store::Integers earlier;
  std::string finding;
  for (const Round& round : rounds_) {
    const auto on_sample = find_result(store, graph_, round.on_sample);
    const auto held_out = round.score ? find_result(store, graph_, *round.score) : std::nullopt;
    if (!on_sample || on_sample->no_answer() || (round.score && !held_out)) return;
    stats::Interval accuracy{blank, blank, blank};
    if (held_out) {
      const double wrong =
          percent_differing(held_out->predictions(), classes_of(target().train.list()));
      accuracy = stats::share_interval(1 - (wrong / 100), target().train.size());
    }
    const double changed =
        earlier.empty() ? blank : percent_differing(earlier, on_sample->predictions());
    earlier = on_sample->predictions();
    const stats::Interval next{likely_gain * changed, (least_gain * changed) - gain_by_chance,
                               (most_gain * changed) + gain_by_chance};
    table.add_rounded({whole(round.number), whole(round.labels), accuracy.mean, accuracy.low,
                       accuracy.high, changed, next.mean, next.low, next.high});
    if (std::isnan(changed)) continue;
    finding = fmt::format(
        "The last round changed {:.1f}% of a linear probe's predictions. Another as large is "
        "likely to add {:.1f} points of accuracy ({:+.1f} to {:+.1f}), {}.",
        changed, next.mean, next.low, next.high, advice(next.mean, target()));
  }
  reduction.tables["rounds"] = table;
  if (!finding.empty()) reduction.findings.push_back(finding);
}

}  // namespace domsweep::jobs
