#include "jobs/inputs/materials.hpp"

#include <algorithm>

#include "domsweep/data/folding.hpp"
#include "domsweep/text/token_cache.hpp"
#include "domsweep/train/pass_runner.hpp"
#include "jobs/inputs/small_models.hpp"

namespace domsweep::jobs {
namespace {

double flops_per_row(const TextModel& model, std::size_t tokens, const data::Domain& domain) {
  return model.flops_per_token() * static_cast<double>(tokens) /
         static_cast<double>(domain.rows.size());
}

Lengths measure_for_task(const Problem& problem, const TextModel& model,
                         const data::Domain& domain) {
  Lengths lengths;
  std::size_t tokens = 0;
  for (const Rows& rows : in_chunks(domain)) {
    throw_if_stop_requested();
    const auto encoded = problem.encode(rows);
    tokens += nn::BatchShape::of(encoded->sequences).tokens;
    lengths.truncated_rows += encoded->truncated_rows;
    lengths.split_rows += encoded->split_rows;
  }
  lengths.flops_per_row = flops_per_row(model, tokens, domain);
  return lengths;
}

Lengths measure_for_embedding(const TextModel& model, const data::Domain& domain) {
  Lengths lengths;
  std::size_t tokens = 0;
  for (const data::Row& row : domain.rows) {
    throw_if_stop_requested();
    const text::Encoding encoding = model.encode(text_to_embed(row, acquire::Embedding::whole));
    tokens += encoding.tokens.size();
    lengths.truncated_rows += encoding.truncated ? 1 : 0;
  }
  lengths.flops_per_row = flops_per_row(model, tokens, domain);
  return lengths;
}

}  // namespace

Materials::Materials(config::Study settings, data::Corpus data, std::vector<Target> job_targets,
                     Models opened, train::Compute where, int rank_threads)
    : study(std::move(settings)),
      corpus(std::move(data)),
      targets(std::move(job_targets)),
      models(fit_to_data(std::move(opened), study, corpus)),
      problem(problem_kind(study).make(study, corpus, models.task)),
      network(models.task.small ? models.task.small->make()
                                : problem->make_encoder_model(models.task.config)),
      task_model_digest(digest_of(models.task.digest(), problem->digest())),
      compute(std::move(where)),
      threads(rank_threads) {
  if (models.task.checkpoint) models.task.checkpoint->require(network->layout());
  for (const data::Domain& domain : corpus.domains) {
    task_lengths.push_back(measure_for_task(*problem, models.task, domain));
    if (models.sentence)
      sentence_lengths.push_back(measure_for_embedding(*models.sentence, domain));
  }
  if (!compute.device.gpu) return;
  compute.kept_runners = std::make_shared<train::KeptRunners>(network);
  models.task.tokenizer = text::with_cache(std::move(models.task.tokenizer));
}

Rows Materials::rows(const RowSet& set) const {
  Rows found;
  found.reserve(set.size());
  for (const RowRef& row : set.refs()) found.push_back(&row.in(corpus));
  return found;
}

double Materials::by_metric(std::span<const double> scores) const {
  const std::vector<std::string>& metrics = problem_kind(study).metrics;
  return scores[std::ranges::find(metrics, study.metric) - metrics.begin()];
}

std::string text_to_embed(const data::Row& row, acquire::Embedding part) {
  if (!row.passage || part == acquire::Embedding::question) return row.text;
  const std::string_view passage = data::trim(*row.passage);
  return part == acquire::Embedding::passage ? std::string(passage)
                                             : fmt::format("{} {}", row.text, passage);
}

std::vector<Rows> in_chunks(const data::Domain& domain) {
  constexpr std::size_t chunk_rows = 2048;
  std::vector<Rows> chunks;
  for (const data::Row& row : domain.rows) {
    if (chunks.empty() || chunks.back().size() == chunk_rows) chunks.emplace_back();
    chunks.back().push_back(&row);
  }
  return chunks;
}

std::vector<std::int64_t> ids_of(const Rows& rows) {
  std::vector<std::int64_t> ids(rows.size());
  std::ranges::transform(rows, ids.begin(), &data::Row::id);
  return ids;
}

}  // namespace domsweep::jobs
