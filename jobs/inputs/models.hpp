#pragma once

#include <memory>
#include <optional>
#include <string>

#include "domsweep/config/study.hpp"
#include "domsweep/data/word_vectors.hpp"
#include "domsweep/hub/model_files.hpp"
#include "domsweep/nn/checkpoint.hpp"
#include "domsweep/nn/encoder_config.hpp"
#include "domsweep/nn/sentence_encoder.hpp"
#include "domsweep/nn/small_models.hpp"
#include "domsweep/text/tokenizer.hpp"

namespace domsweep::text {
struct TokenizerFiles;
}

namespace domsweep::jobs {

struct SmallModel {
  const nn::SmallKind* kind;
  nn::SmallConfig config;
  data::WordVectors vectors;

  std::unique_ptr<nn::Model> make() const { return kind->make(config); }
};

/// A model's files, fetched and checked against each other.
struct TextModel {
  std::unique_ptr<text::Tokenizer> tokenizer;
  std::size_t max_length = 0;
  bool lowercase_first = false;
  std::string prefix;  ///< Goes before each text.
  nn::EncoderConfig config;
  std::optional<nn::Checkpoint> checkpoint;  ///< Empty for an untrained model.
  nn::Pooling pooling;                       ///< Of a sentence encoder.

  std::optional<SmallModel> small;  ///< In place of the encoder. For images, with no tokenizer.

  double flops_per_token() const {
    return small ? small->kind->flops_per_token : config.flops_per_token();
  }
  text::Encoding encode(std::string_view text) const;
  at::Tensor initial_weights(const nn::Layout& layout, std::uint64_t seed) const;

  /// Hashes the contents, so a model that is moved or renamed keeps its results.
  Digest digest() const;
};

/// Counting tokens needs no weights, which are most of the download.
enum class Weights : unsigned char { fetch, skip };

struct Models {
  TextModel task;
  std::optional<TextModel> sentence;  ///< Empty if it is builtin:hashed, a file, or unneeded.
  Weights weights = Weights::fetch;
  bool imports_embeddings = false;
};

Models open_models(const config::Study& study, bool needs_embeddings, Weights weights);

text::TokenizerFiles read_tokenizer_files(const hub::ModelFiles& files,
                                          const config::Model& settings);

TextModel open_task_model(const config::Model& settings, Weights weights);

/// With the pooling, casing, prompt and length that the model's sentence-transformers files name.
/// Empty for builtin:hashed or a file.
std::optional<TextModel> open_sentence_model(const config::Model& settings, Weights weights);

}  // namespace domsweep::jobs
