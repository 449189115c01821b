#include "jobs/planning/materials.hpp"

#include <algorithm>

#include "domsweep/text/token_cache.hpp"
#include "domsweep/train/pass_runner.hpp"
#include "jobs/inputs/small_models.hpp"
#include "jobs/problems/multilabel.hpp"

namespace domsweep::jobs {
namespace {

double flops_per_row(const TextModel& model, std::size_t tokens, const data::Domain& domain) {
  return model.flops_per_token() * static_cast<double>(tokens) /
         static_cast<double>(std::max<std::size_t>(domain.rows.size(), 1));
}

RowList pointers_to(const std::vector<data::Row>& rows) {
  RowList list;
  for (const data::Row& row : rows) list.push_back(&row);
  return list;
}

Lengths measure_for_task(const Problem& problem, const TextModel& model,
                         const data::Domain& domain) {
  Lengths lengths;
  std::size_t tokens = 0;
  for (const RowList& rows : in_chunks(domain)) {
    throw_if_stop_requested();
    const auto encoded = problem.encode(inputs_of(rows));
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
    const text::Encoding encoding = model.encode(text_to_embed(Input(&row)));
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
      task_model(models.task, study, corpus),
      compute(std::move(where)),
      threads(rank_threads),
      name_rows(study.task.takes_pairs() && !corpus.has_pairs()
                    ? name_classes(corpus.spellings.empty() ? corpus.labels : corpus.spellings,
                                   study.task)
                    : std::vector<data::Row>()),
      class_names(pointers_to(name_rows)) {
  if (study.train.patience && !targets.empty())
    model_selection_.emplace(task_model, targets.front().model_selection);
  for (const data::Domain& domain : corpus.domains) {
    task_lengths.push_back(measure_for_task(*problem, models.task, domain));
    if (models.sentence)
      sentence_lengths.push_back(measure_for_embedding(*models.sentence, domain));
  }
  if (models.imports_embeddings) imported_embeddings.emplace(study, corpus, targets);
  if (!compute.device.gpu) return;
  compute.kept_runners = std::make_shared<train::KeptRunners>(task_model.network());
  models.task.tokenizer = text::with_cache(std::move(models.task.tokenizer));
}

Learner Materials::learner(const config::Setting& setting, std::size_t seed) const {
  const config::Train& train = study.train;
  Learner learner{{.model = &task_model,
                   .learning_rate = setting.learning_rate,
                   .epochs = setting.epochs,
                   .examples_per_step = train.batch_size * setting.gradient_accumulation,
                   .seed = seed,
                   .arithmetic = std::string(precision()),
                   .ranks_per_trial = train.ranks_per_trial}};
  if (train.warmup > 0 || train.weight_decay > 0)
    learner.training.regularization = {train.warmup, train.weight_decay};
  if (train.recipe == config::Recipe::automatic)
    learner.recipe = {class_names, class_balance(), train.least_steps};
  if (model_selection_) learner.stopping = {*model_selection_, *train.patience, study.metric};
  return learner;
}

std::string Materials::spelled_label(const data::Row& row) const {
  if (study.task.of_label_sets()) return spell_label_set(row.classes, corpus.spellings_scored());
  if (study.task.has_one_class_a_row() && row.class_number < std::ssize(corpus.spellings))
    return corpus.spellings[row.class_number];
  return row.passage ? row.answers.front() : row.label;
}

double Materials::class_balance() const { return study.metric == "macro_f1" ? 1 : 0; }

SentenceModel Materials::sentence_model() const {
  return {models.sentence ? &*models.sentence : nullptr, std::string(precision()),
          &sentence_weights, imported_embeddings ? &*imported_embeddings : nullptr};
}

std::optional<Int8> Materials::int8_for(const TextModel& model) const {
  // The device's name may be all there is, as when a GPU's results are looked for on a login node.
  if (!study.int8_inference || model.small || precision().ends_with("GPU")) return std::nullopt;
  return Int8();
}

const ImportedRanking& Materials::imported_ranking(const std::string& name) const {
  return imported_rankings_.try_emplace(name, name, study).first->second;
}

std::vector<RowList> in_chunks(const data::Domain& domain) {
  constexpr std::size_t chunk_rows = 2048;
  std::vector<RowList> chunks;
  for (const data::Row& row : domain.rows) {
    if (chunks.empty() || chunks.back().size() == chunk_rows) chunks.emplace_back();
    chunks.back().push_back(&row);
  }
  return chunks;
}

}  // namespace domsweep::jobs
