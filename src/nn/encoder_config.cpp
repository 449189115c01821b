#include "domsweep/nn/encoder_config.hpp"

#include "domsweep/core/json.hpp"

namespace domsweep::nn {

EncoderConfig EncoderConfig::read(const fs::path& file) {
  return interpret_json_file(file, [&](const Json& json) {
    const auto require = [&](const char* key, const Json& supported) {
      if (json.value(key, supported) == supported) return;
      throw InputError("{}: {} is {}, and only {} is supported", file.string(), key,
                       json.at(key).dump(), supported.dump());
    };
    const auto size = [&](const char* key, std::int64_t largest) {
      const auto value = json.at(key).get<std::int64_t>();
      if (value >= 1 && value <= largest) return value;
      throw InputError("{}: {} is {}; 1 to {} would work", file.string(), key, value, largest);
    };
    const auto rate = [&](const char* key, float fallback) {
      const float value = json.value(key, Json()).is_null() ? fallback : json.at(key).get<float>();
      if (value >= 0 && value < 1) return value;
      throw InputError("{}: {} is {}; it must be from 0 to below 1", file.string(), key, value);
    };
    require("model_type", "bert");
    require("hidden_act", "gelu");
    require("position_embedding_type", "absolute");
    require("is_decoder", false);

    EncoderConfig config{.vocabulary = size("vocab_size", 1 << 24),
                         .positions = size("max_position_embeddings", 1 << 16),
                         .token_types = size("type_vocab_size", 1 << 16),
                         .layers = size("num_hidden_layers", 1 << 10),
                         .width = size("hidden_size", 1 << 16),
                         .heads = size("num_attention_heads", 1 << 10),
                         .inner_width = size("intermediate_size", 1 << 20)};
    config.norm_epsilon = rate("layer_norm_eps", config.norm_epsilon);
    config.hidden_dropout = rate("hidden_dropout_prob", config.hidden_dropout);
    config.attention_dropout = rate("attention_probs_dropout_prob", config.attention_dropout);
    config.head_dropout = rate("classifier_dropout", config.hidden_dropout);
    if (config.width % config.heads != 0) {
      throw InputError("{}: hidden_size {} is no multiple of num_attention_heads {}", file.string(),
                       config.width, config.heads);
    }
    return config;
  });
}

double EncoderConfig::flops_per_token() const {
  return static_cast<double>(2 * layers * width * ((4 * width) + (2 * inner_width)));
}

Digest EncoderConfig::digest() const {
  return digest_of(vocabulary, positions, token_types, layers, width, heads, inner_width,
                   norm_epsilon, hidden_dropout, attention_dropout, head_dropout);
}

}  // namespace domsweep::nn
