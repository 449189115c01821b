#include "tokenizer_settings.hpp"

#include <algorithm>

#include "domsweep/core/model_advice.hpp"

namespace domsweep::text {
namespace {

Json object_in(const fs::path& file) {
  return interpret_json_file(file, [](const Json& json) { return json.get<Json::object_t>(); });
}

std::string class_of_model(const fs::path& config) {
  return interpret_json_file(config, [](const Json& json) -> std::string {
    if (const Json named = json.value("tokenizer_class", Json()); !named.is_null()) return named;
    const std::string type = json.value("model_type", "bert");
    if (type == "roberta") return "RobertaTokenizer";
    if (type == "xlm-roberta") return "XLMRobertaTokenizer";
    if (type == "mpnet") return "MPNetTokenizer";
    if (type == "modernbert") return "PreTrainedTokenizerFast";
    return type == "distilbert" ? "DistilBertTokenizer" : "BertTokenizer";
  });
}

TokenizerClass class_named(std::string name, const fs::path& file) {
  static const std::map<std::string, TokenizerClass> known{
      {"BertTokenizer", TokenizerClass::bert},
      {"DistilBertTokenizer", TokenizerClass::bert},
      {"ElectraTokenizer", TokenizerClass::bert},
      {"RobertaTokenizer", TokenizerClass::roberta},
      {"XLMRobertaTokenizer", TokenizerClass::xlm_roberta},
      {"MPNetTokenizer", TokenizerClass::mpnet},
      {"PreTrainedTokenizer", TokenizerClass::generic},
      {"TokenizersBackend", TokenizerClass::generic}};
  if (name.ends_with("Fast")) name.resize(name.size() - 4);
  if (known.contains(name)) return known.at(name);
  throw InputError(
      "{}: tokenizer_class is {}; only PreTrainedTokenizerFast and those of BERT, DistilBERT, "
      "ELECTRA, RoBERTa, XLM-R and MPNet are supported. {}",
      file.string(), quote(name), model_advice);
}

Json usual_roles(TokenizerClass kind) {
  if (kind == TokenizerClass::bert) {
    return {{"unk_token", "[UNK]"},
            {"sep_token", "[SEP]"},
            {"pad_token", "[PAD]"},
            {"cls_token", "[CLS]"},
            {"mask_token", "[MASK]"}};
  }
  if (kind == TokenizerClass::generic) return Json::object();
  return {{"bos_token", "<s>"},
          {"eos_token", "</s>"},
          {"unk_token", kind == TokenizerClass::mpnet ? "[UNK]" : "<unk>"},
          {"sep_token", "</s>"},
          {"pad_token", "<pad>"},
          {"cls_token", "<s>"},
          {"mask_token", "<mask>"}};
}

void read_special_tokens(TokenizerSettings& settings) {
  Json named = usual_roles(settings.kind);
  named.update(settings.values);
  for (const auto& [key, value] : named.items()) {
    if (!key.ends_with("_token") || !(value.is_string() || value.is_object())) continue;
    settings.roles[key] = settings.special_tokens.emplace_back(added_token(value, true))["content"];
  }
  for (const char* key : {"extra_special_tokens", "additional_special_tokens"}) {
    for (const Json& token : named.value(key, Json()))
      settings.special_tokens.push_back(added_token(token, true));
  }
}

void read_older_added_tokens(const fs::path& file, TokenizerSettings& settings) {
  interpret_json_file(file, [&](const Json& ids) {
    for (const auto& [text, id] : ids.items()) {
      const bool special =
          std::ranges::any_of(settings.special_tokens, [&name = text](const Json& token) {
            return token.at("content").get<std::string>() == name;
          });
      settings.added[id.get<TokenId>()] = added_token(text, special);
    }
  });
}

}  // namespace

Json added_token(const Json& given, bool special) {
  const Json flags = given.is_string() ? Json{{"content", given}} : given;
  special = flags.value("special", special);
  return {{"content", flags.at("content").get<std::string>()},
          {"special", special},
          {"normalized", flags.value("normalized", !special)},
          {"single_word", flags.value("single_word", false)},
          {"lstrip", flags.value("lstrip", false)},
          {"rstrip", flags.value("rstrip", false)}};
}

TokenizerSettings TokenizerSettings::read(const TokenizerFiles::Finder& find,
                                          bool has_tokenizer_json) {
  TokenizerSettings settings;
  settings.file = find("tokenizer_config.json").value_or("");
  // A tokenizer.json on its own is taken at its word.
  if (settings.file.empty() && has_tokenizer_json) return settings;
  if (!settings.file.empty()) settings.values = object_in(settings.file);

  const Json named = settings.values.value("tokenizer_class", Json());
  const fs::path naming = named.is_string() ? settings.file : find("config.json").value_or("");
  settings.class_name = named.is_string() ? named.get<std::string>() : class_of_model(naming);
  settings.kind = class_named(settings.class_name, naming);

  settings.lists_all_added = settings.values.contains("added_tokens_decoder");
  if (settings.lists_all_added) {
    for (const auto& [id, token] : settings.values.at("added_tokens_decoder").items())
      settings.added[Json::parse(id).get<TokenId>()] = added_token(token, false);
    read_special_tokens(settings);
    return settings;
  }
  const std::optional<fs::path> map_file = find("special_tokens_map.json");
  Json map = map_file ? object_in(*map_file) : Json::object();
  // transformers 5 reads these only after added_tokens.json, whose flags thus stand.
  const Json late = map.value("additional_special_tokens", Json());
  map.erase("additional_special_tokens");
  settings.values.update(map);
  read_special_tokens(settings);
  if (const auto file = find("added_tokens.json")) read_older_added_tokens(*file, settings);
  for (const Json& token : late) settings.special_tokens.push_back(added_token(token, true));
  return settings;
}

}  // namespace domsweep::text
