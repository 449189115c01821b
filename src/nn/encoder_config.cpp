#include "domsweep/nn/encoder_config.hpp"

#include <fmt/ranges.h>

#include "domsweep/core/json.hpp"
#include "domsweep/core/model_advice.hpp"

namespace domsweep::nn {
namespace {

constexpr std::int64_t most_layers = 1 << 10;
constexpr std::int64_t widest = 1 << 16;

struct Keys {
  const Json& json;
  const fs::path& file;

  void require(const char* key, const Json& supported) const {
    if (json.value(key, supported) == supported) return;
    throw InputError("{}: {} is {}, and only {} is supported. {}", file.string(), key,
                     json.at(key).dump(), supported.dump(), model_advice);
  }

  std::int64_t size(const char* key, std::int64_t largest, std::int64_t least = 1) const {
    const auto value = json.at(key).get<std::int64_t>();
    if (value >= least && value <= largest) return value;
    throw InputError("{}: {} is {}; {} to {} would work", file.string(), key, value, least,
                     largest);
  }

  float rate(const char* key, float fallback) const {
    const double value = json.value(key, Json()).is_null() ? fallback : json.at(key).get<double>();
    if (value >= 0 && value < 1 && static_cast<float>(value) < 1) return static_cast<float>(value);
    throw InputError("{}: {} is {}; it must be from 0 to below 1", file.string(), key, value);
  }
};

EncoderConfig read_bert(const Keys& keys, bool has_token_types = true) {
  keys.require("hidden_act", "gelu");
  keys.require("position_embedding_type", "absolute");
  keys.require("is_decoder", false);
  const float hidden_dropout = keys.rate("hidden_dropout_prob", 0.1F);
  return {.token_types = has_token_types ? keys.size("type_vocab_size", widest) : 0,
          .layers = keys.size("num_hidden_layers", most_layers),
          .width = keys.size("hidden_size", widest),
          .heads = keys.size("num_attention_heads", widest),
          .inner_width = keys.size("intermediate_size", 4 * widest),
          .norm_epsilon = keys.rate("layer_norm_eps", 1e-12F),
          .hidden_dropout = hidden_dropout,
          .attention_dropout = keys.rate("attention_probs_dropout_prob", 0.1F),
          .attended_dropout = hidden_dropout,
          .head_dropout = keys.rate("classifier_dropout", hidden_dropout)};
}

EncoderConfig read_roberta(const Keys& keys) {
  EncoderConfig config = read_bert(keys);
  config.first_position = keys.size("pad_token_id", widest, 0) + 1;
  return config;
}

EncoderConfig read_distilbert(const Keys& keys) {
  keys.require("activation", "gelu");
  return {.token_types = 0,
          .layers = keys.size("n_layers", most_layers),
          .width = keys.size("dim", widest),
          .heads = keys.size("n_heads", widest),
          .inner_width = keys.size("hidden_dim", 4 * widest),
          .hidden_dropout = keys.rate("dropout", 0.1F),
          .attention_dropout = keys.rate("attention_dropout", 0.1F),
          .attended_dropout = 0,
          .head_dropout = keys.rate("seq_classif_dropout", 0.2F),
          .span_dropout = keys.rate("qa_dropout", 0.1F)};
}

EncoderConfig read_mpnet(const Keys& keys) {
  keys.require("relative_attention_num_buckets", 32);
  EncoderConfig config = read_bert(keys, /*has_token_types=*/false);
  config.first_position = 2;
  return config;
}

/// transformers 5 lists the layers' types and nests the bases, where 4 has plain keys.
Rotary read_rotary(const Keys& keys, std::int64_t layers) {
  const Json& json = keys.json;
  Rotary rotary{.window = keys.size("local_attention", 2 * widest) / 2};
  keys.require("rope_scaling", nullptr);
  const auto read_base = [&](const char* layer_type, const char* key, double& base) {
    const Json nested =
        json.value(Json::json_pointer("/rope_parameters") / layer_type, Json::object());
    Keys{nested, keys.file}.require("rope_type", "default");
    base = nested.value("rope_theta", json.value(key, base));
  };
  read_base("full_attention", "global_rope_theta", rotary.global_base);
  read_base("sliding_attention", "local_rope_theta", rotary.local_base);

  const Json types = json.value("layer_types", Json());
  if (!types.empty()) {
    rotary.global_every =
        std::find(types.begin() + 1, types.end(), "full_attention") - types.begin();
    Json regular;
    for (std::int64_t layer = 0; layer < layers; ++layer)
      regular.push_back(layer % rotary.global_every == 0 ? "full_attention" : "sliding_attention");
    keys.require("layer_types", regular);
  } else if (json.contains("global_attn_every_n_layers")) {
    rotary.global_every = keys.size("global_attn_every_n_layers", most_layers);
  }
  return rotary;
}

EncoderConfig read_modernbert(const Keys& keys) {
  const Json& json = keys.json;
  keys.require("hidden_activation", "gelu");
  keys.require("mlp_dropout", 0);
  for (const char* key : {"attention_bias", "mlp_bias", "norm_bias"}) keys.require(key, false);
  const bool has_gelu = json.value("classifier_activation", "gelu") != "linear";
  if (has_gelu) keys.require("classifier_activation", "gelu");
  const std::int64_t layers = keys.size("num_hidden_layers", most_layers);
  const float attention_dropout = keys.rate("attention_dropout", 0);
  const float head_dropout = keys.rate("classifier_dropout", 0);
  return {.token_types = 0,
          .layers = layers,
          .width = keys.size("hidden_size", widest),
          .heads = keys.size("num_attention_heads", widest),
          .inner_width = keys.size("intermediate_size", 4 * widest),
          .norm_epsilon = keys.rate("norm_eps", 1e-5F),
          .hidden_dropout = keys.rate("embedding_dropout", 0),
          .attention_dropout = attention_dropout,
          .attended_dropout = attention_dropout,
          .head_dropout = head_dropout,
          .span_dropout = head_dropout,
          .rotary = read_rotary(keys, layers),
          .head = {.pools_mean = json.value("classifier_pooling", "cls") == "mean",
                   .has_bias = json.value("classifier_bias", false),
                   .has_gelu = has_gelu,
                   .was_saved_for_spans = json.value("architectures", Json()) ==
                                          Json::array({"ModernBertForQuestionAnswering"})}};
}

EncoderConfig read_as(Architecture architecture, const Keys& keys) {
  switch (architecture) {
    case Architecture::bert:
      break;
    case Architecture::roberta:
    case Architecture::xlm_roberta:
      return read_roberta(keys);
    case Architecture::distilbert:
      return read_distilbert(keys);
    case Architecture::mpnet:
      return read_mpnet(keys);
    case Architecture::modernbert:
      return read_modernbert(keys);
  }
  return read_bert(keys);
}

Architecture read_architecture(const Keys& keys) {
  const Json type = keys.json.value("model_type", "bert");
  std::vector<std::string_view> supported;
  for (const Traits& traits : architectures()) {
    if (type == traits.model_type) return traits.architecture;
    supported.push_back(traits.model_type);
  }
  throw InputError("{}: model_type is {}, and these are supported: {}. {}", keys.file.string(),
                   type.dump(), fmt::join(supported, ", "), model_advice);
}

}  // namespace

EncoderConfig EncoderConfig::read(const fs::path& file) {
  return interpret_json_file(file, [&](const Json& json) {
    const Keys keys{json, file};
    keys.require("transformers_weights", "model.safetensors");
    const Architecture architecture = read_architecture(keys);
    EncoderConfig config = read_as(architecture, keys);
    config.architecture = architecture;
    config.vocabulary = keys.size("vocab_size", 1 << 24);
    if (json.value("pad_token_id", Json()).is_number())
      config.padding_word = json.at("pad_token_id");
    config.positions = keys.size("max_position_embeddings", widest, config.first_position + 3);
    const std::int64_t unit = config.traits().positions == Positions::rotary ? 2 : 1;
    if (config.width % (unit * config.heads) == 0) return config;
    throw InputError("{}: a width of {} cannot be shared among {} heads", file.string(),
                     config.width, config.heads);
  });
}

double EncoderConfig::flops_per_token() const {
  const std::int64_t inner_matrices = traits().gated ? 3 : 2;
  return static_cast<double>(2 * layers * width * ((4 * width) + (inner_matrices * inner_width)));
}

Digest EncoderConfig::digest() const {
  Digest common =
      digest_of(static_cast<int>(architecture), vocabulary, positions, first_position, token_types,
                layers, width, heads, inner_width, norm_epsilon, hidden_dropout, attention_dropout,
                attended_dropout, head_dropout, span_dropout);
  if (padding_word) common = digest_of(common, *padding_word);
  if (architecture != Architecture::modernbert) return common;
  return digest_of(common, rotary.global_every, rotary.window, rotary.global_base,
                   rotary.local_base, head.pools_mean, head.has_bias, head.has_gelu,
                   head.was_saved_for_spans);
}

}  // namespace domsweep::nn
