#include "jobs/inputs/small_models.hpp"

#include <algorithm>

#include "domsweep/core/error.hpp"
#include "domsweep/data/folding.hpp"
#include "domsweep/text/vocabulary.hpp"

namespace domsweep::jobs {
namespace {

bool is_small(const config::Model& model) { return nn::find_small_kind(model.name) != nullptr; }

void fit_to_images(SmallModel& model, const data::Domain& domain) {
  model.config.image_height = static_cast<std::int64_t>(domain.image_size.height);
  model.config.image_width = static_cast<std::int64_t>(domain.image_size.width);
  if (std::min(model.config.image_height, model.config.image_width) >= nn::least_image_side) return;
  throw InputError("{}: the images are {} x {}, and {} needs sides of {} or more",
                   domain.files.front(), domain.image_size.height, domain.image_size.width,
                   model.kind->name, nn::least_image_side);
}

/// Every word in use gets a vector, but only those in training rows are ever updated.
void fit_to_words(TextModel& model, const config::Study& study, const data::Corpus& corpus) {
  using Cut = text::Vocabulary::Cut;
  const bool are_cut = study.task.of_tags();
  text::Vocabulary vocabulary(are_cut ? Cut::nowhere : Cut::at_punctuation);
  for (const data::Domain& domain : corpus.domains) {
    for (const data::Row& row : domain.rows) {
      for (const std::string_view word : data::words_in(row.text)) vocabulary.add(word);
      for (const std::string_view word : data::words_in(row.second_text)) vocabulary.add(word);
    }
  }

  SmallModel& small = *model.small;
  if (!study.model.word_vectors.empty()) {
    small.vectors = data::read_word_vectors(study.model.word_vectors, vocabulary.number_words());
    small.config.word_width = static_cast<std::int64_t>(small.vectors.values.columns);
  }
  model.tokenizer = std::move(vocabulary).into_tokenizer();
  small.config.vocabulary = static_cast<std::int64_t>(model.tokenizer->vocabulary_size());
}

}  // namespace

bool uses_small_model(const config::Study& study) {
  return is_small(study.model) || std::ranges::any_of(study.order.transfer_models, is_small);
}

Models fit_to_data(Models models, const config::Study& study, const data::Corpus& corpus) {
  const bool of_images = study.task.of_images();
  if (!study.model.word_vectors.empty() && (of_images || !uses_small_model(study)))
    throw InputError("model.word_vectors is for the small text models, and not for {}",
                     study.model.name);
  if (!models.task.small) return models;

  SmallModel& small = *models.task.small;
  small.config.classes = std::ssize(corpus.labels);
  small.config.dropout =
      static_cast<float>(study.model.dropout.value_or(study.model.has_mc_dropout ? mc_dropout : 0));
  if (of_images) {
    fit_to_images(small, corpus.domains.front());
  } else {
    fit_to_words(models.task, study, corpus);
  }
  return models;
}

}  // namespace domsweep::jobs
