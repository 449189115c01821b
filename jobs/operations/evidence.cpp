#include "jobs/operations/evidence.hpp"

namespace domsweep::jobs {
namespace {

using acquire::Evidence;

/// Picks the pool's rows out of the shards, which hold them in the same order among others.
template <class Operation>
acquire::Rows pool_rows_in(const std::vector<Planned<Operation>>& shards, auto matrix_of,
                           std::span<const Input> pool, const Context& context) {
  acquire::Rows found;
  for (const Planned<Operation>& shard : shards) {
    const auto result = context[shard];
    const Matrix& values = std::invoke(matrix_of, result);
    for (std::size_t row = 0; row < shard->rows.size() && found.size() < pool.size(); ++row) {
      if (shard->rows[row] == pool[found.size()]) found.push_back(values.row(row));
    }
  }
  return found;
}

std::vector<std::string> texts_of(std::span<const Input> rows) {
  std::vector<std::string> texts;
  for (const Input& row : rows) texts.push_back(text_to_embed(row));
  return texts;
}

void add_probe_outputs(const Probe& probe, Evidence& evidence) {
  for (const acquire::Rows* rows :
       {&evidence.pool_embeddings, &evidence.spare_embeddings, &evidence.labelled_embeddings}) {
    Matrix logits = probe.logits(*rows);
    for (std::size_t row = 0; row < logits.rows(); ++row) {
      evidence.probe_uncertainty.append(over_classes(logits.row(row)).uncertainty());
      softmax(logits.mutable_row(row), 0, 1, 1);
      evidence.probe_probabilities.append(logits.row(row));
    }
  }
  if (!evidence.uncertainty.empty() || !evidence.probabilities.empty()) return;
  evidence.uncertainty = evidence.probe_uncertainty.row_views();
  evidence.probabilities = evidence.probe_probabilities.row_views();
  evidence.labelled_probabilities.assign(
      evidence.probabilities.end() - std::ssize(evidence.labelled_embeddings),
      evidence.probabilities.end());
  evidence.uncertainty.resize(evidence.pool_size());
  evidence.probabilities.resize(evidence.pool_size());
}

void add_probe_errors(const Planned<ScoreProbe>& folds, const Context& context,
                      Evidence& evidence) {
  const RowList& rows = folds->scored.rows.list();
  const ScoreProbe::Result result = context[folds];
  for (std::size_t row = rows.size() - evidence.half_b_size; row < rows.size(); ++row)
    evidence.half_b_errors.push_back(result.predictions()[row] != rows[row]->class_number);
}

void add_errors(const EvidenceSources::Errors& errors, const Context& context, Evidence& evidence) {
  const Problem& problem = errors.predicted->model->learner.model().problem();
  const RowList& rows = errors.half_b.list();
  const auto predictions = problem.by_row(rows, context[errors.predicted].predictions());
  for (std::size_t row = 0; row < rows.size(); ++row)
    evidence.half_b_errors.push_back(!problem.is_right(*rows[row], predictions[row]));
}

void add_child_scores(const EvidenceSources::Children& sources, const Context& context,
                      Evidence& evidence) {
  const auto score = [&](const auto& planned) {
    return sources.teacher->model->learner.model().score(
        sources.dev.rows.list(), context[planned].predictions(), sources.dev.metric);
  };
  evidence.dev_size = sources.dev.rows.size();
  evidence.own_score = score(sources.teacher);
  for (auto child = sources.children.begin(); const std::size_t rows : evidence.source_sizes)
    evidence.child_scores.push_back(rows == 0 ? 0 : score(*child++));
}

}  // namespace

Evidence EvidenceSources::collect(const acquire::Needs& needs, const Context& context) const {
  const std::vector<Input> rows = inputs_of(pool);
  const auto of_pool = [&](const auto& shards, auto matrix_of) {
    return pool_rows_in(shards, matrix_of, rows, context);
  };
  Evidence evidence{
      .source_sizes = source_sizes(pool),
      .seed = seed,
      .threads = context.machine.threads,
      .budget = budget.value_or(0),
      .uncertainty = of_pool(uncertainty, &Predict::Result::uncertainty),
      .probabilities = of_pool(probabilities, &Predict::Result::probabilities),
      .disagreement = of_pool(disagreement, &DropoutPasses::Result::values),
      .sampled_disagreement = of_pool(sampled_disagreement, &DropoutPasses::Result::values),
      .sampled_probabilities = of_pool(sampled_probabilities, &DropoutPasses::Result::values),
      .pool_embeddings = of_pool(pool_embeddings, &Embed::Result::vectors),
      .shortlisted = shortlisted.value_or(std::vector<std::size_t>()),
      .shares = shares.value_or(std::vector<double>())};

  if (labelled_probabilities)
    evidence.labelled_probabilities = context[*labelled_probabilities].probabilities().row_views();
  for (const Planned<Embed>& part : labelled_embeddings)
    std::ranges::copy(context[part].vectors().row_views(),
                      std::back_inserter(evidence.labelled_embeddings));
  if (target_embeddings) {
    const Texts& train = (*target_embeddings)->rows;
    evidence.target_embeddings = context[*target_embeddings].vectors().row_views();
    evidence.half_b_size = train.size() - train.first_half_size();
  }
  if (spare) {
    evidence.spare_embeddings = pool_rows_in(Shards<Embed>{spare->shard}, &Embed::Result::vectors,
                                             spare->rows.inputs(), context);
  }
  if (probe) add_probe_outputs(context[*probe].probe(), evidence);
  if (probe_errors) add_probe_errors(*probe_errors, context, evidence);
  if (errors) add_errors(*errors, context, evidence);
  if (children) add_child_scores(*children, context, evidence);
  if (target_texts) {
    evidence.target_texts = texts_of(target_texts->inputs());
    evidence.pool_texts = texts_of(rows);
  }
  if (needs.lengths) evidence.pool_lengths = lengths_of(rows);
  return evidence;
}

}  // namespace domsweep::jobs
