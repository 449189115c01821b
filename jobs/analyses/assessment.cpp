#include "jobs/analyses/assessment.hpp"

#include "domsweep/core/random.hpp"
#include "domsweep/core/wording.hpp"
#include "domsweep/stats/calibration.hpp"
#include "domsweep/stats/summaries.hpp"

namespace domsweep::jobs {
namespace {

constexpr std::size_t most_resampled_rows = 2'000'000;
constexpr std::size_t fewest_rows_to_score_a_class = 10;
constexpr std::size_t most_listed = 50;

/// Cross-validation scores the probe, and fine-tuning goes on from there. It removed up to this
/// share of the probe's errors on the development sets of tests/bench/quality.py.
constexpr double share_of_errors_fine_tuned_away = 0.25;

/// By metric, from a bootstrap over the rows.
std::vector<stats::Interval> resample_scores(const Problem& problem, const HeldOut& held_out) {
  const RowList& rows = held_out.rows;
  const std::vector<Predictions> by_row = problem.by_row(rows, held_out.predictions);
  const std::vector<double> scores = problem.score(rows, held_out.predictions);
  std::vector<std::vector<double>> resampled(scores.size());
  Random random("bootstrap");
  const std::size_t draws =
      std::clamp<std::size_t>(most_resampled_rows / held_out.predictions.size(), 100, 400);
  for (std::size_t draw = 0; draw < draws; ++draw) {
    HeldOut drawn;
    while (drawn.rows.size() < rows.size()) {
      const std::size_t row = random.below(rows.size());
      drawn.rows.push_back(rows[row]);
      drawn.predictions.insert(drawn.predictions.end(), by_row[row].begin(), by_row[row].end());
    }
    for (std::size_t metric = 0; const double score : problem.score(drawn.rows, drawn.predictions))
      resampled[metric++].push_back(score);
  }

  // If every row is right, a bootstrap has no spread, so Wilson's interval is the minimum width.
  std::vector<stats::Interval> intervals;
  for (std::size_t metric = 0; const double score : scores) {
    const double half = 1.96 * std::sqrt(stats::variance(resampled[metric++]));
    const auto [share, low, high] = stats::share_interval(score / 100, rows.size());
    intervals.push_back({score, std::max(0.0, std::min(low, score - half)),
                         std::min(100.0, std::max(high, score + half))});
  }
  return intervals;
}

std::vector<std::size_t> count_by_class(const Materials& materials, const RowList& rows) {
  std::vector<std::size_t> counts(materials.corpus.labels.size());
  for (const data::Row* row : rows) {
    if (materials.study.task.has_one_class_a_row()) ++counts[row->class_number];
    for (const std::int64_t tag : row->tags) ++counts[tag];
    for (const std::int64_t each : row->classes) ++counts[each];
  }
  return counts;
}

/// The scores of the majority-class baseline. Empty for QA.
std::vector<double> majority_scores(const Materials& materials, const HeldOut& held_out) {
  if (materials.corpus.labels.empty()) return {};
  const std::vector<std::size_t> counts =
      count_by_class(materials, materials.targets.front().labelled.list());
  const Prediction commonest = std::ranges::max_element(counts) - counts.begin();
  std::vector<Prediction> always(held_out.predictions.size(), commonest);
  for (std::size_t i = 0; materials.study.task.of_label_sets() && i < always.size(); ++i)
    always[i] = std::cmp_equal(i % counts.size(), commonest) ? 1 : 0;
  return materials.problem->score(held_out.rows, always);
}

/// Widens the interval of a cross-validated macro-F1, which rare classes bias both ways. Unseen
/// classes (counted by Chao's estimator) are missing from it, and would score zero. Seen ones lose
/// much with each row held out: in simulations on the development sets, up to half of the gap
/// between macro-F1 and accuracy.
void allow_for_rare_classes(std::span<const std::size_t> counts, double accuracy,
                            stats::Interval& macro_f1) {
  const auto classes_with = [&](std::size_t rows) {
    return static_cast<double>(std::ranges::count(counts, rows));
  };
  const double met = static_cast<double>(counts.size()) - classes_with(0);
  const double by_chao = classes_with(1) * (classes_with(1) - 1) / (2 * (classes_with(2) + 1));
  macro_f1.low *= met / (met + std::max(1.0, by_chao));
  macro_f1.high = std::min(100.0, macro_f1.high + (std::max(0.0, accuracy - macro_f1.mean) / 2));
}

void list_classes(const Materials& materials, std::vector<stats::ClassCounts> classes,
                  Reduction& reduction) {
  const std::vector<std::string> labels = materials.corpus.spellings_scored();
  std::vector<std::size_t> trained =
      count_by_class(materials, materials.targets.front().labelled.list());
  trained.resize(labels.size());
  classes.resize(labels.size());
  Table& table = reduction.tables["classes"] =
      Table({"label", "trained_on", "scored_on", "precision", "recall", "f1"});
  for (std::size_t number = 0; number < labels.size(); ++number) {
    const stats::ClassCounts& own = classes[number];
    table.add_rounded({labels[number], whole(trained[number]),
                       whole(static_cast<std::size_t>(own.actual)), own.precision(), own.recall(),
                       own.f1()});
  }
}

void list_confusions(const Materials& materials, const HeldOut& held_out, Reduction& reduction) {
  const std::vector<std::string> labels = materials.corpus.spellings_scored();
  std::map<std::pair<Prediction, Prediction>, std::size_t> mistakes;
  for (std::size_t row = 0; const Prediction predicted : held_out.predictions) {
    const Prediction truth = held_out.rows[row++]->class_number;
    if (predicted != truth) ++mistakes[{truth, predicted}];
  }
  std::vector<std::pair<std::pair<Prediction, Prediction>, std::size_t>> commonest(mistakes.begin(),
                                                                                   mistakes.end());
  std::ranges::stable_sort(commonest, std::greater(), [](const auto& each) { return each.second; });
  Table& confusions = reduction.tables["confusions"] = Table({"label", "prediction", "rows"});
  for (const auto& [pair, rows] : commonest)
    confusions.add({labels[pair.first], labels[pair.second], whole(rows)});
}

}  // namespace

void assess_model(const Materials& materials, const HeldOut& held_out, Reduction& reduction) {
  const auto basis = static_cast<std::size_t>(held_out.basis);
  constexpr std::array names{"test", "dev", "cross-validation"};
  constexpr std::array phrases{"on the {} of the test set", "on the {} held back",
                               "by cross-validation on your own {}"};
  const std::vector<double> baselines = majority_scores(materials, held_out);
  std::vector<stats::Interval> intervals = resample_scores(*materials.problem, held_out);

  const bool is_cross_validated = held_out.basis == HeldOut::Basis::cross_validation;
  const std::vector<std::size_t> counts =
      is_cross_validated ? count_by_class(materials, held_out.rows) : std::vector<std::size_t>();
  const bool has_rare_class =
      is_cross_validated && std::ranges::min(counts) < fewest_rows_to_score_a_class;

  Table& table = reduction.tables["estimate"] =
      Table({"metric", "estimate", "low", "high", "majority", "rows", "basis"});
  for (std::size_t number = 0; const std::string& metric : problem_kind(materials.study).metrics) {
    const bool is_unreliable = metric == "macro_f1" && has_rare_class;
    if (is_unreliable) allow_for_rare_classes(counts, intervals.front().mean, intervals[number]);
    auto [score, low, high] = intervals[number];
    const double baseline = baselines.empty() ? blank : baselines[number];
    if (is_cross_validated) high += share_of_errors_fine_tuned_away * (100 - high);
    table.add_rounded(
        {metric, score, low, high, baseline, whole(held_out.rows.size()), names.at(basis)});
    if (number++ > 0 && metric != materials.study.metric) continue;
    if (is_unreliable) {
      reduction.caveats.push_back(
          fmt::format("Some classes have under {} rows of your own, too few to trust an estimate "
                      "of macro_f1. To get one, give --test.",
                      fewest_rows_to_score_a_class));
      continue;
    }
    reduction.findings.push_back(fmt::format(
        "Its {} is {:.1f}% {} (95% interval {:.1f} to {:.1f}).{}", metric, score,
        fmt::format(fmt::runtime(phrases.at(basis)), count_of(held_out.rows.size(), "row")), low,
        high,
        baselines.empty()
            ? ""
            : fmt::format(" Always giving the commonest label scores {:.1f}%.", baseline)));
  }
  if (const auto& unknown = materials.corpus.test_only_labels; !unknown.empty()) {
    reduction.caveats.push_back(fmt::format(
        "The test set has {} that no training row has, such as {}. Those rows count as errors.",
        count_of(unknown.size(), "label"), quote(unknown.front())));
  }
  if (materials.problem->has_collapsed(held_out.rows, held_out.predictions))
    reduction.caveats.emplace_back(
        "The model has collapsed: it predicts the same class for every scored row.");
  const config::TaskKind& task = materials.study.task;
  if (task.of_label_sets() || task.has_one_class_a_row()) {
    list_classes(materials, materials.problem->count_by_class(held_out.rows, held_out.predictions),
                 reduction);
  }
  if (task.has_one_class_a_row()) list_confusions(materials, held_out, reduction);
}

void list_doubtful_labels(const Materials& materials, Matrix logits, double temperature,
                          Reduction& reduction) {
  const RowSet& labelled = materials.targets.front().labelled;
  for (float& logit : logits.values) logit /= static_cast<float>(temperature);
  std::vector<std::pair<float, std::size_t>> doubts;
  for (std::size_t row = 0; row < logits.rows(); ++row) {
    const std::span probabilities = logits.mutable_row(row);
    softmax(probabilities, 0, 1, 1);
    const float own = probabilities[labelled.list()[row]->class_number];
    const float lead = std::ranges::max(probabilities) - own;
    // A probability of zero means that the row is the only one of its class.
    if (lead > 0.5 && own > 0) doubts.emplace_back(-lead, row);
  }
  std::ranges::sort(doubts);
  doubts.resize(std::min(doubts.size(), most_listed));

  Table& table = reduction.tables["doubtful_labels"] =
      Table({"file", "line", "label", "prediction", "confidence", "text"});
  for (const auto& [lead, place] : doubts) {
    const data::Row& row = *labelled.list()[place];
    const Prediction other = likeliest(logits.row(place));
    table.add_rounded({materials.corpus.domains[labelled.domain].files[row.file], whole(row.line),
                       materials.corpus.spellings[row.class_number],
                       materials.corpus.spellings[other], double{logits.row(place)[other]},
                       text_to_embed(Input(&row))});
  }
}

}  // namespace domsweep::jobs
