#include "domsweep/nn/encoder_config.hpp"

#include "domsweep/core/json.hpp"

namespace domsweep::nn {
namespace {

constexpr std::int64_t most_layers = 1 << 10;
constexpr std::int64_t widest = 1 << 16;

struct Keys {
  const Json& json;
  const fs::path& file;

  void require(const char* key, const Json& supported) const {
    if (json.value(key, supported) == supported) return;
    throw InputError("{}: {} is {}, and only {} is supported", file.string(), key,
                     json.at(key).dump(), supported.dump());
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

EncoderConfig read_bert(const Keys& keys) {
  keys.require("hidden_act", "gelu");
  keys.require("position_embedding_type", "absolute");
  keys.require("is_decoder", false);
  const float hidden_dropout = keys.rate("hidden_dropout_prob", 0.1F);
  return {.token_types = keys.size("type_vocab_size", widest),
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
  config.architecture = Architecture::roberta;
  config.first_position = keys.size("pad_token_id", widest, 0) + 1;
  return config;
}

EncoderConfig read_distilbert(const Keys& keys) {
  keys.require("activation", "gelu");
  return {.architecture = Architecture::distilbert,
          .token_types = 0,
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

EncoderConfig read_architecture(const Keys& keys) {
  const Json type = keys.json.value("model_type", "bert");
  if (type == "bert") return read_bert(keys);
  if (type == "roberta") return read_roberta(keys);
  if (type == "distilbert") return read_distilbert(keys);
  throw InputError("{}: model_type is {}; bert, roberta and distilbert are supported",
                   keys.file.string(), type.dump());
}

}  // namespace

EncoderConfig EncoderConfig::read(const fs::path& file) {
  return interpret_json_file(file, [&](const Json& json) {
    const Keys keys{json, file};
    keys.require("transformers_weights", "model.safetensors");
    EncoderConfig config = read_architecture(keys);
    config.vocabulary = keys.size("vocab_size", 1 << 24);
    config.positions = keys.size("max_position_embeddings", widest, config.first_position + 3);
    if (config.width % config.heads == 0) return config;
    throw InputError("{}: a width of {} cannot be shared among {} heads", file.string(),
                     config.width, config.heads);
  });
}

double EncoderConfig::flops_per_token() const {
  return static_cast<double>(2 * layers * width * ((4 * width) + (2 * inner_width)));
}

Digest EncoderConfig::digest() const {
  return digest_of(static_cast<int>(architecture), vocabulary, positions, first_position,
                   token_types, layers, width, heads, inner_width, norm_epsilon, hidden_dropout,
                   attention_dropout, attended_dropout, head_dropout, span_dropout);
}

}  // namespace domsweep::nn
