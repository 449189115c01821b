#include "jobs/inputs/sentence_files.hpp"

#include <fmt/ranges.h>

#include "domsweep/core/json.hpp"
#include "domsweep/text/tokenizer_files.hpp"

namespace domsweep::jobs {
namespace {

void read_pooling_module(const fs::path& file, SentenceFiles& model) {
  interpret_json_file(file, [&](const Json& json) {
    constexpr std::string_view prefix = "pooling_mode_";
    std::vector<std::string> modes;
    for (const Json& mode : json.value("pooling_mode", Json())) modes.push_back(mode);
    for (const auto& [key, value] : json.items()) {
      if (key.starts_with(prefix) && value == true) modes.push_back(key.substr(prefix.size()));
    }
    const std::string mode = fmt::to_string(fmt::join(modes, " and "));
    model.pooling.mean = mode == "mean" || mode == "mean_tokens";
    if (!model.pooling.mean && mode != "cls" && mode != "cls_token") {
      throw InputError("{}: the pooling is {}, and only mean or cls is supported", file.string(),
                       quote(mode));
    }
    model.pools_prompt = json.value("include_prompt", true);
  });
}

void read_modules(const fs::path& list, const hub::ModelFiles& files, SentenceFiles& model) {
  interpret_json_file(list, [&](const Json& modules) {
    std::vector<std::string> kinds;
    for (const Json& module : modules) {
      const std::string type = module.at("type");
      const bool is_stock = type.starts_with("sentence_transformers.");
      const std::string& kind = kinds.emplace_back(type.substr(is_stock ? type.rfind('.') + 1 : 0));
      const hub::ModelFiles own = files.within(module.value("path", ""));
      if (kind == "Transformer") model.encoder = own;
      if (kind == "Pooling") read_pooling_module(own.get("config.json"), model);
    }
    const std::string chain = fmt::to_string(fmt::join(kinds, ", "));
    model.pooling.unit_length = chain == "Transformer, Pooling, Normalize";
    if (model.pooling.unit_length || chain == "Transformer, Pooling") return;
    throw InputError(
        "{}: the modules are {}; only Transformer, Pooling and then perhaps Normalize are "
        "supported",
        list.string(), chain);
  });
}

void read_transformer_module(const fs::path& file, SentenceFiles& model) {
  static const Json usual = Json::parse(R"({
    "transformer_task": "feature-extraction", "module_output_name": "token_embeddings",
    "modality_config": {"text": {"method": "forward", "method_output_name": "last_hidden_state"}}})");
  interpret_json_file(file, [&](const Json& json) {
    for (const auto& [key, value] : json.items()) {
      if (value.empty() || key == "unpad_inputs" || value == usual.value(key, Json())) continue;
      if (key == "max_seq_length") {
        model.max_length = text::length_limit(value);
      } else if (key == "do_lower_case") {
        model.lowercase_first = value;
      } else {
        throw InputError("{}: {} is {}, which is not supported; remove it to do without",
                         file.string(), key, value.dump());
      }
    }
  });
}

void read_prompt_and_dimensions(const fs::path& file, SentenceFiles& model) {
  interpret_json_file(file, [&](const Json& json) {
    if (const Json name = json.value("default_prompt_name", Json()); !name.is_null())
      model.default_prompt = json.at("prompts").at(name.get<std::string>());
    if (const Json kept = json.value("truncate_dim", Json()); !kept.is_null())
      model.dimensions_kept = kept.get<std::int64_t>();
  });
}

}  // namespace

SentenceFiles SentenceFiles::read(const hub::ModelFiles& files) {
  SentenceFiles model{.encoder = files};
  std::vector<std::string> families{"bert"};
  if (const auto list = files.find("modules.json")) {
    read_modules(*list, files, model);
    if (const auto file = files.find("config_sentence_transformers.json"))
      read_prompt_and_dimensions(*file, model);
    families.insert(families.end(), {"roberta", "distilbert"});
  }
  for (const std::string& family : families) {
    if (const auto file = model.encoder.find(fmt::format("sentence_{}_config.json", family))) {
      read_transformer_module(*file, model);
      break;
    }
  }
  return model;
}

void SentenceFiles::require_supported(std::int64_t width, const std::string& prefix) const {
  if (dimensions_kept.value_or(width) < width) {
    throw InputError(
        "{}: truncate_dim in config_sentence_transformers.json is not supported; remove it to use "
        "all {} dimensions",
        encoder.name(), width);
  }
  if (!pools_prompt && !prefix.empty()) {
    throw InputError(
        "{}: its pooling has include_prompt false, which is not supported with the prefix {}; set "
        "embedding.prefix to \"\" to do without",
        encoder.name(), quote(prefix));
  }
}

}  // namespace domsweep::jobs
