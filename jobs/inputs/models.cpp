#include "jobs/inputs/models.hpp"

#include <algorithm>

#include "domsweep/text/tokenizer_files.hpp"
#include "domsweep/text/word_splitter.hpp"
#include "jobs/inputs/sentence_files.hpp"

namespace domsweep::jobs {
namespace {

TextModel tiny_model() {
  constexpr std::int64_t vocabulary = 1 << 15;
  return {.tokenizer = text::make_hashing_tokenizer(vocabulary),
          .config = {
              .vocabulary = vocabulary, .layers = 2, .width = 128, .heads = 2, .inner_width = 512}};
}

TextModel open_files(const hub::ModelFiles& files, const config::Model& settings) {
  TextModel model{.config = nn::EncoderConfig::read(files.get("config.json"))};
  const text::TokenizerFiles tokenizer = read_tokenizer_files(files, settings);
  model.tokenizer = tokenizer.make();
  model.max_length = tokenizer.max_length;
  // It matters only where a text starts with it, as in multilingual MiniLM.
  if (model.config.padding_word != model.tokenizer->marks().first)
    model.config.padding_word.reset();
  if (std::cmp_greater(model.tokenizer->vocabulary_size(), model.config.vocabulary)) {
    throw InputError(
        "{}: the tokenizer has {} tokens, but config.json allows {}. After adding tokens, call "
        "resize_token_embeddings and save the model again",
        files.name(), model.tokenizer->vocabulary_size(), model.config.vocabulary);
  }
  return model;
}

void set_max_length(TextModel& model, const config::Model& settings, std::string_view section) {
  const auto positions = static_cast<std::size_t>(model.config.longest_sequence());
  model.max_length = settings.max_length.value_or(
      std::clamp<std::size_t>(model.max_length, 3, std::max<std::size_t>(positions, 3)));
  if (model.max_length <= positions) return;
  throw InputError("{}.max_length is {}, but {} takes at most {} tokens", section, model.max_length,
                   settings.name, positions);
}

nn::Checkpoint open_checkpoint(const hub::ModelFiles& files) {
  const auto [file, shards] = files.weights();
  return {file, shards};
}

}  // namespace

text::Encoding TextModel::encode(std::string_view text) const {
  if (prefix.empty() && !lowercase_first) return tokenizer->encode(text, max_length);
  const std::string whole = prefix + std::string(text);
  return tokenizer->encode(lowercase_first ? text::to_lower(whole) : whole, max_length);
}

at::Tensor TextModel::initial_weights(const nn::Layout& layout, std::uint64_t seed) const {
  at::Tensor weights = nn::initial_weights(layout, checkpoint ? &*checkpoint : nullptr, seed);
  for (std::size_t row = 0; small && row < small->vectors.ids.size(); ++row) {
    std::ranges::copy(small->vectors.values.row(row),
                      weights.data_ptr<float>() + (small->vectors.ids[row] * layout.row_width()));
  }
  return weights;
}

Digest TextModel::digest() const {
  if (small) {
    return digest_of(small->kind->name, tokenizer ? tokenizer->digest() : Digest{}, max_length,
                     small->config.dropout, small->config.image_width, small->vectors.ids,
                     small->vectors.values.values);
  }
  const Digest reading =
      prefix.empty() ? tokenizer->digest() : digest_of(tokenizer->digest(), prefix);
  return digest_of(reading, max_length, lowercase_first, config.digest(),
                   checkpoint ? checkpoint->digest() : Digest{}, pooling.mean, pooling.unit_length);
}

Models open_models(const config::Study& study, bool needs_embeddings, Weights weights) {
  // So that they are fetched and checked before any work starts.
  for (const config::Model& model : study.order.transfer_models) open_task_model(model, weights);
  return {
      .task = open_task_model(study.model, weights),
      .sentence = needs_embeddings ? open_sentence_model(study.embedding, weights) : std::nullopt,
      .weights = weights,
      .imports_embeddings = needs_embeddings && study.embedding.is_file};
}

text::TokenizerFiles read_tokenizer_files(const hub::ModelFiles& files,
                                          const config::Model& settings) {
  return text::TokenizerFiles::read(
      files.name(), [&](const std::string& name) { return files.find(name); },
      settings.space_before_text);
}

TextModel open_task_model(const config::Model& settings, Weights weights) {
  if (const nn::SmallKind* kind = nn::find_small_kind(settings.name))
    return {.max_length = settings.max_length.value_or(0), .small = SmallModel{kind}};

  const bool builtin = settings.name == config::builtin_tiny;
  TextModel model = builtin ? tiny_model() : open_files(hub::ModelFiles(settings.name), settings);
  set_max_length(model, settings, "model");
  if (settings.dropout) model.config.set_dropout(static_cast<float>(*settings.dropout));
  if (!builtin && weights == Weights::fetch)
    model.checkpoint = open_checkpoint(hub::ModelFiles(settings.name));
  return model;
}

std::optional<TextModel> open_sentence_model(const config::Model& settings, Weights weights) {
  if (settings.is_file || settings.name == config::builtin_hashed) return std::nullopt;
  const SentenceFiles files = SentenceFiles::read(hub::ModelFiles(settings.name));
  TextModel model = open_files(files.encoder, settings);
  model.pooling = files.pooling;
  model.pooling.mean = settings.mean_pooling.value_or(model.pooling.mean);
  model.lowercase_first = files.lowercase_first;
  model.prefix = settings.prefix.value_or(files.default_prompt);
  files.require_supported(model.config.width, model.prefix);
  model.max_length = files.max_length.value_or(model.max_length);
  set_max_length(model, settings, "embedding");
  if (weights == Weights::fetch) {
    model.checkpoint.emplace(open_checkpoint(files.encoder))
        .require(nn::SentenceEncoder(model.config, model.pooling).layout());
  }
  return model;
}

}  // namespace domsweep::jobs
