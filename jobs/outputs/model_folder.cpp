#include "jobs/outputs/model_folder.hpp"

#include <ATen/ops/cat.h>
#include <ATen/ops/tensor.h>

#include "domsweep/core/json.hpp"
#include "domsweep/hub/model_files.hpp"
#include "domsweep/nn/mean_classifier.hpp"
#include "domsweep/nn/tensor_names.hpp"
#include "domsweep/text/tokenizer_files.hpp"
#include "domsweep/text/word_splitter.hpp"
#include "jobs/inputs/saved_head.hpp"
#include "jobs/problems/multilabel.hpp"

namespace domsweep::jobs {
namespace {

struct Contents {
  std::map<std::string, at::Tensor> tensors;
  Json config;
  Json tokenizer;
  Json tokenizer_config{{"tokenizer_class", "PreTrainedTokenizerFast"}};
};

void copy_settings(const config::Model& model, Contents& contents) {
  const hub::ModelFiles files(model.name);
  contents.config = interpret_json_file(files.get("config.json"), [](Json json) { return json; });
  text::TokenizerFiles tokenizer = read_tokenizer_files(files, model);
  contents.tokenizer = std::move(tokenizer.tokenizer);
  contents.tokenizer_config = std::move(tokenizer.config);
  for (const char* stale : {"num_labels", "_num_labels", "id2label", "label2id", "problem_type"})
    contents.config.erase(stale);
  contents.tokenizer.update({{"truncation", nullptr}, {"padding", nullptr}});
}

/// The target's words, and the token id of each.
std::map<std::string, TokenId> words_in(const Materials& materials) {
  std::map<std::string, TokenId> words;
  const auto add = [&](std::string_view text) {
    text::WordSplitter splitter(text, {});
    for (const TokenId id : materials.models.task.tokenizer->split(text, SIZE_MAX).tokens)
      words.emplace(splitter.next(), id);
  };
  for (const data::Row& row : materials.corpus.domains[materials.study.select.target].rows) {
    add(row.text);
    add(row.other_text());
  }
  return words;
}

/// transformers cannot hash words. So each word of the labelled rows gets a copy of its vector, and
/// all others share a vector of zeros.
void spell_out_tiny_model(const Materials& materials, Contents& contents) {
  const text::Marks& marks = materials.models.task.tokenizer->marks();
  Json vocabulary{{"[PAD]", 0}, {"[UNK]", 1}, {"[CLS]", 2}, {"[SEP]", 3}};
  std::vector<std::int64_t> rows{0, 0, marks.first, marks.last};
  for (const auto& [word, id] : words_in(materials)) {
    vocabulary[word] = rows.size();
    rows.push_back(id);
  }
  at::Tensor& table = contents.tensors.at("bert.embeddings.word_embeddings.weight");
  table = table.index_select(0, at::tensor(rows));
  table.narrow(0, 0, 2).zero_();

  const nn::EncoderConfig& shape = materials.models.task.config;
  contents.config = {{"model_type", "bert"},
                     {"vocab_size", rows.size()},
                     {"hidden_size", shape.width},
                     {"num_hidden_layers", shape.layers},
                     {"num_attention_heads", shape.heads},
                     {"intermediate_size", shape.inner_width},
                     {"max_position_embeddings", shape.positions},
                     {"type_vocab_size", shape.token_types}};
  contents.tokenizer = Json::parse(R"({
    "version": "1.0", "added_tokens": [], "pre_tokenizer": {"type": "BertPreTokenizer"},
    "normalizer": {"type": "BertNormalizer", "clean_text": true, "handle_chinese_chars": true,
                   "strip_accents": true, "lowercase": true},
    "post_processor": {"type": "BertProcessing", "cls": ["[CLS]", 2], "sep": ["[SEP]", 3]},
    "model": {"type": "WordPiece", "unk_token": "[UNK]", "continuing_subword_prefix": "##",
              "max_input_chars_per_word": 1000}})");
  contents.tokenizer["model"]["vocab"] = std::move(vocabulary);
}

void describe_head(const Materials& materials, Json& config) {
  const std::vector<std::string>& labels = materials.corpus.spellings;
  const std::string family(materials.models.task.config.traits().class_name);
  const char* head =
      materials.study.task.of_tags() ? "ForTokenClassification" : "ForSequenceClassification";
  config["architectures"] = {family + (labels.empty() ? "ForQuestionAnswering" : head)};
  config["dtype"] = config["torch_dtype"] = "float32";
  if (materials.study.task.of_label_sets()) config["problem_type"] = "multi_label_classification";
  if (materials.corpus.has_pairs()) config[SavedHead::pairs_key] = true;
  for (std::size_t number = 0; number < labels.size(); ++number) {
    config["id2label"][std::to_string(number)] = labels[number];
    config["label2id"][labels[number]] = number;
  }
}

void describe_mean(const nn::EncoderConfig& classifier, Json& config) {
  config[config.contains("n_layers") ? "n_layers" : "num_hidden_layers"] = classifier.layers;
  if (!classifier.head.pools_mean) return;
  config.update({{"classifier_pooling", "mean"},
                 {"classifier_bias", false},
                 {"classifier_activation", "linear"}});
}

Json tokenizer_config(const TextModel& model, const Contents& contents) {
  Json config = contents.tokenizer_config;
  config["model_max_length"] = model.max_length;
  config["model_input_names"] = Json::array({"input_ids", "attention_mask"});
  if (model.config.token_types > 1) config["model_input_names"].push_back("token_type_ids");
  if (config.contains("pad_token")) return config;
  for (const auto& [token, id] : contents.tokenizer.at("model").at("vocab").items()) {
    if (id == contents.config.value("pad_token_id", Json(0))) config["pad_token"] = token;
  }
  return config;
}

}  // namespace

Files model_folder(const Materials& materials, std::span<const float> weights, double temperature) {
  const TextModel& model = materials.models.task;
  const nn::Layout& layout = materials.task_model.network()->layout();
  const at::Tensor flat = layout.from_stored(weights);
  Contents contents;
  std::map<std::string, at::Tensor> tensors;
  if (materials.study.task.of_label_sets())  // The head's bias comes last.
    layout.entries().back().slot.in(flat).sub_(logit_of(materials.study.model.threshold));
  const nn::Model* network = materials.task_model.network().get();
  if (const auto* headed = dynamic_cast<const nn::LinearHeadModel*>(network)) {
    headed->head().weight(flat).div_(temperature);
    headed->head().bias(flat).div_(temperature);
  }
  const auto* by_mean = dynamic_cast<const nn::MeanClassifier*>(network);
  if (by_mean != nullptr) {
    tensors = by_mean->as_classifier(flat);
  } else {
    for (const nn::Layout::Entry& entry : layout.entries())
      tensors[entry.name] = entry.slot.in(flat);
  }
  for (const auto& [name, tensor] : tensors)
    contents.tensors[nn::transformers_name(name, model.config.architecture)] = tensor;

  if (materials.study.model.name == config::builtin_tiny) {
    spell_out_tiny_model(materials, contents);
  } else {
    copy_settings(materials.study.model, contents);
  }
  if (by_mean != nullptr) describe_mean(by_mean->classifier_config(), contents.config);
  describe_head(materials, contents.config);
  return {{"model.safetensors", nn::to_safetensors(contents.tensors)},
          {"config.json", contents.config.dump(2)},
          {"tokenizer.json", contents.tokenizer.dump()},
          {"tokenizer_config.json", tokenizer_config(model, contents).dump(2)}};
}

}  // namespace domsweep::jobs
