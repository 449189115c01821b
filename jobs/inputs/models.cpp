#include "jobs/inputs/models.hpp"

#include <algorithm>

#include "domsweep/core/json.hpp"
#include "domsweep/core/wording.hpp"
#include "domsweep/hub/model_files.hpp"
#include "domsweep/text/word_splitter.hpp"

namespace domsweep::jobs {
namespace {

TextModel tiny_model() {
  constexpr std::int64_t vocabulary = 1 << 15;
  return {.tokenizer = text::make_hashing_tokenizer(vocabulary),
          .config = {
              .vocabulary = vocabulary, .layers = 2, .width = 128, .heads = 2, .inner_width = 512}};
}

TextModel open_files(const hub::ModelFiles& files) {
  TextModel model{.config = nn::EncoderConfig::read(files.get("config.json"))};
  model.tokenizer = text::read_tokenizer(files.get("tokenizer.json"));
  if (std::cmp_greater(model.tokenizer->vocabulary_size(), model.config.vocabulary)) {
    throw InputError("{}: tokenizer.json has {} tokens, but config.json allows {}", files.name(),
                     model.tokenizer->vocabulary_size(), model.config.vocabulary);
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

bool pools_by_mean(const fs::path& file) {
  return interpret_json_file(file, [&](const Json& json) {
    constexpr std::string_view prefix = "pooling_mode_";
    std::string mode = json.value("pooling_mode", "");
    for (const auto& [key, value] : json.items()) {
      if (key.starts_with(prefix) && value == true) mode += key.substr(prefix.size());
    }
    if (mode == "mean" || mode == "mean_tokens") return true;
    if (mode == "cls" || mode == "cls_token") return false;
    throw InputError("{}: the pooling is {}, and only mean or cls is supported", file.string(),
                     quote(mode));
  });
}

nn::Pooling read_pooling(const hub::ModelFiles& files) {
  nn::Pooling pooling;
  const std::optional<fs::path> list = files.find("modules.json");
  if (!list) return pooling;
  interpret_json_file(*list, [&](const Json& modules) {
    for (const Json& module : modules) {
      const std::string type = module.at("type");
      if (type.ends_with(".Pooling")) {
        pooling.mean =
            pools_by_mean(files.get(module.at("path").get<std::string>() + "/config.json"));
      } else if (type.ends_with(".Normalize")) {
        pooling.unit_length = true;
      } else if (!type.ends_with(".Transformer")) {
        throw InputError("{}: the module {} is not supported", list->string(), quote(type));
      }
    }
  });
  return pooling;
}

}  // namespace

text::Encoding TextModel::encode(std::string_view text) const {
  return tokenizer->encode(lowercase_first ? text::to_lower(text) : text, max_length);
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
  return digest_of(tokenizer->digest(), max_length, lowercase_first, config.digest(),
                   checkpoint ? checkpoint->digest() : Digest{}, pooling.mean, pooling.unit_length);
}

Models open_models(const config::Study& study, bool needs_embeddings, Weights weights) {
  if (study.use == config::Use::order) {
    // So that they are fetched and checked before any work starts.
    for (const config::Model& model : study.order.transfer_models) open_task_model(model, weights);
  }
  return {
      .task = open_task_model(study.model, weights),
      .sentence = needs_embeddings ? open_sentence_model(study.embedding, weights) : std::nullopt,
      .weights = weights};
}

TextModel open_task_model(const config::Model& settings, Weights weights) {
  if (const nn::SmallKind* kind = nn::find_small_kind(settings.name))
    return {.max_length = settings.max_length.value_or(0), .small = SmallModel{kind}};

  const bool builtin = settings.name == config::builtin_tiny;
  TextModel model = builtin ? tiny_model() : open_files(hub::ModelFiles(settings.name));
  set_max_length(model, settings, "model");
  if (settings.dropout) model.config.set_dropout(static_cast<float>(*settings.dropout));
  if (!builtin && weights == Weights::fetch) {
    model.checkpoint.emplace(hub::ModelFiles(settings.name).get("model.safetensors"));
  }
  return model;
}

std::optional<TextModel> open_sentence_model(const config::Model& settings, Weights weights) {
  if (settings.name == config::builtin_hashed) return std::nullopt;
  const hub::ModelFiles files(settings.name);
  TextModel model = open_files(files);
  model.pooling = read_pooling(files);
  model.pooling.mean = settings.mean_pooling.value_or(model.pooling.mean);
  model.max_length = model.config.longest_sequence();
  if (const auto file = files.find("sentence_bert_config.json")) {
    interpret_json_file(*file, [&](const Json& json) {
      // Some files write "no limit" as 1e30.
      if (const Json length = json.value("max_seq_length", Json());
          length.is_number() && length < model.max_length)
        model.max_length = length;
      model.lowercase_first = json.value("do_lower_case", false);
    });
  }
  set_max_length(model, settings, "embedding");
  if (weights == Weights::fetch) {
    model.checkpoint.emplace(files.get("model.safetensors"))
        .require(nn::SentenceEncoder(model.config, model.pooling).layout());
  }
  return model;
}

}  // namespace domsweep::jobs
