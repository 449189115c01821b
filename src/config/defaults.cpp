#include "defaults.hpp"

#include "domsweep/core/model_advice.hpp"

namespace domsweep::config {
namespace {

constexpr const char* minilm = "sentence-transformers/all-MiniLM-L6-v2";
constexpr const char* e5 = "intfloat/e5-small-v2";

/// A study's and an order's are the papers'. Those of a selection suit a few hundred labels and a
/// laptop.
Defaults plain_defaults(const Study& study, const Catalog::Task& task, Use use) {
  const bool qa = study.task.of_questions();
  Defaults usual{
      .model = study.task.of_images() ? task.builtins.front() : "google-bert/bert-base-cased",
      .embedding = minilm,
      .max_length = qa ? 512U : 128U,
      .epochs = qa ? 2U : 3U,
      .batch_size = qa ? 25U : 20U};
  if (use == Use::order) {
    if (!task.order_model.empty()) usual.model = task.order_model;
    usual.epochs = 100;
    usual.batch_size = study.order.batch;
  } else if (use == Use::selection) {
    usual.model = qa ? "distilbert/distilbert-base-cased-distilled-squad" : minilm;
    usual.max_length = qa ? 384 : 128;
    usual.epochs = qa ? 2 : 5;
    usual.batch_size = qa ? 12 : 16;
    usual.pool_rows = qa ? 2000 : 20'000;
  }
  return usual;
}

}  // namespace

Defaults defaults_for(const Study& study, const Catalog::Task& task, Use use) {
  Defaults usual = plain_defaults(study, task, use);
  const bool is_multilingual = use == Use::selection && study.select.multilingual == true;
  if (is_multilingual) usual.model = usual.embedding = multilingual_encoder;
  if (study.train.recipe == Recipe::plain || use == Use::order) return usual;
  usual.epochs = study.task.of_tags() ? 6 : 3;
  usual.batch_size = 16;
  usual.warmup = 0.1;
  usual.least_steps = study.task.of_tags() ? 60 : 30;
  if (use == Use::selection && !is_multilingual) {
    usual.model = usual.embedding = e5;
    usual.embedding_length = usual.max_length;
  }
  return usual;
}

double usual_learning_rate(const std::string& model, const Study& study, Use use) {
  // Untrained, it learns next to nothing at a fine-tuning rate.
  if (is_builtin(model)) return 1e-3;
  if (study.train.recipe == Recipe::automatic) {
    if (!study.task.of_tags()) return 5e-5;
    return model == e5 || model == minilm || model == multilingual_encoder ? 2e-4 : 1e-4;
  }
  return use == Use::order || (use == Use::selection && model == minilm) ? 1e-4 : 5e-5;
}

}  // namespace domsweep::config
