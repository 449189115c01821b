#include "jobs/operations/probing.hpp"

#include <set>

namespace domsweep::jobs {
namespace {

/// Duplicates lie side by side, and share a fold.
std::vector<std::size_t> deal_into_folds(const Texts& rows, std::size_t count) {
  std::vector<std::size_t> folds(rows.size());
  for (std::size_t row = 1; row < rows.size(); ++row)
    folds[row] = (folds[row - 1] + (rows[row].has_text_of(rows[row - 1]) ? 0 : 1)) % count;
  return folds;
}

/// Adds rows in order of id, so that floating-point sums do not depend on how they are split into
/// parts.
void gather(std::span<const EmbeddedRows> parts, const Context& context, LabelledVectors& all,
            std::span<const std::int64_t> left_out = {}) {
  const std::set unwanted(left_out.begin(), left_out.end());
  std::multimap<std::pair<std::int64_t, std::int64_t>, std::span<const float>> by_id;
  for (const auto& [rows, embedded] : parts) {
    const Embed::Result result = context[embedded];
    for (std::size_t place = 0; const data::Row* row : rows.list())
      by_id.emplace(std::pair(row->id(), row->class_number), result.vectors().row(place++));
  }
  for (const auto& [row, vector] : by_id) {
    if (!unwanted.contains(row.first)) all.add(vector, row.second);
  }
}

store::Record as_predictions(const Matrix& logits) {
  store::Integers predictions;
  for (const auto row : logits.row_views()) predictions.push_back(likeliest(row));
  return {{"predictions", predictions}};
}

}  // namespace

store::Record FitProbe::run(Context& context) const {
  LabelledVectors all{classes};
  gather(parts, context, all);
  const Probe probe = Probe::fit(all, 1);
  return {{"weights", probe.weights}, {"biases", probe.biases}};
}

store::Record ScoreProbe::run(Context& context) const {
  const std::vector<std::int64_t> truth = classes_of(scored.rows.list());
  LabelledVectors all{classes, context[scored.embedded].vectors(), {truth.begin(), truth.end()}};
  gather(others, context, all, left_out ? left_out->ids() : store::Integers());
  Matrix logits = held_out_logits(all, deal_into_folds(scored.rows.texts(), 5), 1, fewest_rows);
  store::Record record = as_predictions(logits);
  std::vector<float> errors;
  for (std::size_t row = 0; row < truth.size(); ++row) {
    const std::span misses = logits.mutable_row(row);
    softmax(misses, 0, 1, 1);
    misses[truth[row]] -= 1;
    errors.push_back(nn::dot(misses, misses) / 2);
  }
  record["errors"] = errors;
  return record;
}

store::Record ApplyProbe::run(Context& context) const {
  return as_predictions(context[probe].probe().logits(context[rows].vectors().row_views()));
}

store::Record CrossValidate::run(Context& context) const {
  const train::Compute& compute = context.machine.compute;
  const Predictor untrained{*model, compute, {model->initial_weights(0, compute.device)}};
  RowList all = rows.list();
  std::ranges::copy(class_names.list(), std::back_inserter(all));
  const auto encoded = model->problem().encode(inputs_of(all));
  return {{"logits",
           held_out_logits(head_inputs(untrained, {encoded->sequences, encoded->gold_targets(all)}),
                           deal_into_folds(rows.texts(), 10), balance, fewest_rows)}};
}

}  // namespace domsweep::jobs
