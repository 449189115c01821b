#include "jobs/operations/scoring.hpp"

#include "domsweep/core/random.hpp"
#include "domsweep/nn/ops/ops.hpp"
#include "domsweep/stats/calibration.hpp"
#include "domsweep/train/inference.hpp"

namespace domsweep::jobs {
namespace {

/// From each row's text, so that its noise does not depend on its place in the pool.
std::vector<std::uint64_t> noise_seeds(const DropoutPasses& passes, const Encoded& encoded,
                                       std::size_t pass) {
  std::vector<std::uint64_t> seeds;
  for (std::size_t row = 0; row < passes.rows.size(); ++row) {
    const std::size_t end =
        row + 1 < passes.rows.size() ? encoded.first_sequences[row + 1] : encoded.sequences.size();
    for (Random noise("dropout pass", passes.seed, pass, passes.rows[row].id());
         seeds.size() < end;)
      seeds.push_back(noise.next());
  }
  return seeds;
}

Matrix with_own_masks(const DropoutPasses& passes, const Predictor& predictor,
                      const Encoded& encoded) {
  const Texts& rows = passes.rows;
  std::vector<std::vector<std::string>> votes(rows.size());
  std::vector<float> mean_entropies(rows.size());
  for (std::size_t pass = 0; pass < passes.count(); ++pass) {
    const auto readings =
        encoded.read(predictor.logits(encoded, noise_seeds(passes, encoded, pass)));
    for (std::size_t row = 0; row < rows.size(); ++row) {
      votes[row].push_back(predictor.model.problem().vote(rows[row], readings[row].predictions));
      mean_entropies[row] +=
          readings[row].uncertainty[acquire::entropy_column] / static_cast<float>(passes.count());
    }
  }
  Matrix values;
  for (std::size_t row = 0; row < rows.size(); ++row)
    values.append(std::array{acquire::variation_ratio(votes[row]), mean_entropies[row]});
  return values;
}

Matrix with_shared_masks(const DropoutPasses& passes, const Predictor& predictor,
                         const Encoded& encoded) {
  std::vector<std::uint64_t> seeds(passes.count());
  std::ranges::generate(
      seeds, [noise = Random("sampled passes", passes.seed)]() mutable { return noise.next(); });
  const nn::Model& network = *predictor.model.network();
  Matrix all = train::sample_logits(network, predictor.state.weights, encoded.sequences,
                                    predictor.compute, seeds);

  const auto classes = static_cast<std::size_t>(network.columns());
  for (std::size_t first = 0; first < all.values.size(); first += classes)
    softmax(std::span(all.values).subspan(first, classes), 0, 1, 1);
  if (passes.shared_masks == DropoutPasses::Kept::probabilities) return all;

  Matrix summaries;
  for (std::size_t row = 0; row < all.rows(); ++row)
    summaries.append(acquire::summarize_passes(all.row(row), classes));
  return summaries;
}

}  // namespace

store::Record Predict::run(Context& context) const {
  std::optional<nn::ops::Fp32Products> exactly;
  if (in_fp32.value_or(false)) exactly.emplace();
  const std::vector<Reading> readings = predictor_of(model, context).read(rows);
  Matrix values;
  Matrix probabilities;
  for (const Reading& reading : readings) {
    values.append(reading.uncertainty);
    probabilities.append(reading.probabilities);
  }
  return {{"predictions", predictions_in(readings)},
          {"values", values},
          {"probabilities", probabilities}};
}

store::Record Calibrate::run(Context& context) const {
  const Predictor predictor = predictor_of(model, context);
  const auto encoded = predictor.encode(rows.texts());
  const Matrix logits = predictor.logits(*encoded);
  const store::Integers predictions = encoded->predict(logits);
  const auto confidence_at = [&](double temperature) {
    Matrix tempered = logits;
    for (float& logit : tempered.values) logit /= static_cast<float>(temperature);
    double total = 0;
    for (const Reading& reading : encoded->read(tempered))
      total += reading.uncertainty[acquire::confidence_column];
    return total / static_cast<double>(rows.size());
  };
  const double share_right = predictor.model.score(rows.list(), predictions, metric) / 100;
  const std::size_t judged = predictor.model.task().of_tags() ? predictions.size() : rows.size();
  const double trust =
      rows_worth_own_confidence / (rows_worth_own_confidence + static_cast<double>(judged));
  const double wanted = std::lerp(share_right, confidence_at(1), trust);
  return {{"temperature", stats::calibrating_temperature(
                              wanted, judged + static_cast<std::size_t>(rows_worth_own_confidence),
                              confidence_at)}};
}

store::Record DropoutPasses::run(Context& context) const {
  const Predictor predictor = predictor_of(model, context);
  const auto summarize = shared_masks ? with_shared_masks : with_own_masks;
  return {{"values", summarize(*this, predictor, *predictor.encode(rows))}};
}

}  // namespace domsweep::jobs
