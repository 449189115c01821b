#include "domsweep/text/tokenizer_files.hpp"

#include <algorithm>

#include "domsweep/core/model_advice.hpp"
#include "file_tokenizer.hpp"
#include "tokenizer_settings.hpp"
#include "vocabulary_files.hpp"

namespace domsweep::text {
namespace {

Json roberta_processing() {
  return {{"type", "RobertaProcessing"}, {"trim_offsets", true}, {"add_prefix_space", false}};
}

/// Null if the vocabulary lacks it. Unigram's is a list of pieces and their scores.
Json id_in(const Json& vocabulary, const Json& text) {
  if (!vocabulary.is_array()) return vocabulary.value(text.get<std::string>(), Json());
  const auto found =
      std::ranges::find_if(vocabulary, [&](const Json& entry) { return entry.at(0) == text; });
  return found == vocabulary.end() ? Json() : Json(found - vocabulary.begin());
}

/// Brings a tokenizer.json into line with the settings. It changes only what would give other ids,
/// so that a model whose files agree keeps its digest.
class Reconciler {
 public:
  Reconciler(TokenizerFiles& files, const TokenizerSettings& settings)
      : files_(files), json_(files.tokenizer), settings_(settings) {}

  void follow_settings(bool space_before_text) {
    refuse_what_is_not_followed();
    files_.config = settings_.roles;
    files_.config["tokenizer_class"] = settings_.class_name;
    if (settings_.kind != TokenizerClass::generic || !settings_.file.empty()) add_tokens();
    if (settings_.kind == TokenizerClass::bert) follow_bert({{"type", "BertProcessing"}});
    if (settings_.kind == TokenizerClass::mpnet) follow_bert(roberta_processing());
    if (settings_.kind == TokenizerClass::xlm_roberta) follow_xlm_roberta();
    if (settings_.kind == TokenizerClass::roberta) follow_roberta();
    if (model_type(json_) == "BPE") {
      set_prefix_space(space_before_text ||
                       (settings_.kind == TokenizerClass::roberta
                            ? setting("add_prefix_space", false)
                            : part("/pre_tokenizer/add_prefix_space") == true));
    }
    if (!changes_.empty()) files_.digest = digest_of(files_.digest, changes_.dump());
  }

 private:
  Json part(const char* pointer) const {
    const Json::json_pointer place(pointer);
    return json_.contains(place) ? json_.at(place) : Json();
  }

  void set(const char* pointer, const Json& value) {
    if (part(pointer) != value) json_[Json::json_pointer(pointer)] = changes_[pointer] = value;
  }

  bool setting(const char* key, bool usual) const {
    const Json value = settings_.values.value(key, Json());
    return value.is_null() ? usual : value.get<bool>();
  }

  void refuse_what_is_not_followed() const {
    const bool cuts_left = part("/truncation/direction") == "Left";
    const bool is_set = settings_.values.contains("truncation_side");
    if (is_set ? settings_.values.at("truncation_side") != "right" : cuts_left) {
      throw InputError(
          "{}: long texts would lose their start, but only truncating the end is supported; set "
          "truncation_side to \"right\" in tokenizer_config.json",
          (is_set ? settings_.file : files_.file).string());
    }
    if (setting("split_special_tokens", false)) {
      throw InputError("{}: split_special_tokens is true, and only false is supported",
                       settings_.file.string());
    }
  }

  void require_model(std::string_view type) const {
    if (model_type(json_) == type) return;
    throw InputError(
        "{}: the tokenizer's model is {}, but {} needs {}; to use the file as it is, set "
        "tokenizer_class to \"PreTrainedTokenizerFast\" in tokenizer_config.json",
        files_.file.string(), quote(model_type(json_)), settings_.class_name, type);
  }

  /// The added tokens' ids, and the flags that decide where they match.
  Json matching_of(const Json& tokens) const {
    Json matching = Json::object();
    for (const Json& token : tokens) {
      const Json flags = added_token(token, false);
      const bool normalizes = !json_.at("normalizer").is_null();
      matching[flags.at("content").get<std::string>()] = {
          token.at("id"), normalizes && flags.at("normalized") == true, flags.at("single_word"),
          flags.at("lstrip"), flags.at("rstrip")};
    }
    return matching;
  }

  void add_tokens() {
    std::map<TokenId, Json> declared = settings_.added;
    for (const Json& token : json_.at("added_tokens")) {
      const TokenId id = token.at("id");
      if (!settings_.lists_all_added) {
        declared[id] = added_token(token, false);
      } else if (settings_.kind == TokenizerClass::generic) {
        declared.try_emplace(id, added_token(token, false));
      }
    }

    // Whatever id a file declares, a token that the vocabulary lacks gets the next one.
    const Json& vocabulary = json_.at("model").at("vocab");
    std::size_t next_id = vocabulary.size();
    Json tokens = Json::array();
    const auto add = [&](Json token) {
      const std::string text = token.at("content");
      if (added_ids_.contains(text)) return;
      const Json known = id_in(vocabulary, text);
      added_ids_[text] = token["id"] = known.is_null() ? Json(next_id++) : known;
      tokens.push_back(std::move(token));
    };
    for (const auto& [id, token] : declared) add(token);
    for (const Json& token : settings_.special_tokens) {
      if (!id_in(vocabulary, token.at("content")).is_null()) add(token);
    }
    if (matching_of(tokens) != matching_of(json_.at("added_tokens"))) set("/added_tokens", tokens);
  }

  /// As [text, id].
  Json mark(const char* role) const {
    const std::string text = settings_.roles.at(role);
    if (added_ids_.contains(text)) return Json::array({text, added_ids_.at(text)});
    throw InputError("{} lacks the {} {}; name one that it has in tokenizer_config.json",
                     files_.file.string(), role, quote(text));
  }

  void set_marks(Json processor) {
    processor.update({{"cls", mark("cls_token")}, {"sep", mark("sep_token")}});
    if (marks_in(json_.at("post_processor")) != marks_in(processor))
      set("/post_processor", processor);
  }

  void follow_bert(const Json& processor) {
    require_model("WordPiece");
    const bool lowercase = setting("do_lower_case", true);
    const bool strip_accents = setting("strip_accents", lowercase);
    const bool split_cjk = setting("tokenize_chinese_chars", true);
    files_.config.update({{"do_lower_case", lowercase},
                          {"strip_accents", strip_accents},
                          {"tokenize_chinese_chars", split_cjk}});
    const Json normalizer{{"type", "BertNormalizer"},
                          {"clean_text", true},
                          {"handle_chinese_chars", split_cjk},
                          {"strip_accents", strip_accents},
                          {"lowercase", lowercase}};
    if (normalization_in(json_.at("normalizer")) != normalization_in(normalizer))
      set("/normalizer", normalizer);
    set("/pre_tokenizer", {{"type", "BertPreTokenizer"}});
    set("/model/unk_token", settings_.roles.at("unk_token"));
    set("/model/continuing_subword_prefix", "##");
    set("/model/max_input_chars_per_word", 100);
    set_marks(processor);
  }

  void follow_roberta() {
    require_model("BPE");
    set("/normalizer", nullptr);
    if (part("/pre_tokenizer/type") != "ByteLevel" || part("/pre_tokenizer/use_regex") == false)
      set("/pre_tokenizer", {{"type", "ByteLevel"}, {"trim_offsets", true}});
    set("/model/dropout", nullptr);
    set_marks(roberta_processing());
  }

  void follow_xlm_roberta() {
    require_model("Unigram");
    Json table;
    for (const Json& step : part("/normalizer/type") == "Sequence"
                                ? part("/normalizer/normalizers")
                                : Json::array({part("/normalizer")})) {
      if (step.contains("precompiled_charsmap")) table = step;
    }
    set("/normalizer", table);
    const Json metaspace{
        {"type", "Metaspace"},
        {"replacement", "▁"},
        {"split", true},
        {"prepend_scheme", setting("add_prefix_space", true) ? "always" : "never"}};
    set("/pre_tokenizer",
        {{"type", "Sequence"}, {"pretokenizers", {{{"type", "WhitespaceSplit"}}, metaspace}}});
    set_marks(roberta_processing());
  }

  void set_prefix_space(bool wanted) {
    if (part("/pre_tokenizer/type") != "ByteLevel") return;  // It is refused later, by name.
    set("/pre_tokenizer/add_prefix_space", wanted);
    files_.config["add_prefix_space"] = wanted;
  }

  TokenizerFiles& files_;
  Json& json_;
  const TokenizerSettings& settings_;
  Json added_ids_ = Json::object();
  Json changes_ = Json::object();
};

TokenizerFiles from_tokenizer_json(const fs::path& file) {
  return {.tokenizer = interpret_json_file(file, [](Json json) { return json; }),
          .file = file,
          .digest = digest_bytes(MappedFile(file).bytes())};
}

TokenizerFiles from_older_files(const std::string& model, const TokenizerFiles::Finder& find,
                                TokenizerClass kind) {
  const auto get = [&](const char* name) {
    if (auto file = kind == TokenizerClass::generic || kind == TokenizerClass::xlm_roberta
                        ? std::nullopt
                        : find(name))
      return *file;
    throw InputError(
        "the model {} has no tokenizer; it needs tokenizer.json, or vocab.txt for a BERT, or "
        "vocab.json and merges.txt for a RoBERTa",
        model);
  };
  const bool bert = kind != TokenizerClass::roberta;
  TokenizerFiles files{.file = get(bert ? "vocab.txt" : "vocab.json")};
  files.tokenizer =
      bert ? wordpiece_from(files.file) : byte_bpe_from(files.file, get("merges.txt"));
  files.digest = digest_bytes(files.tokenizer.dump());
  return files;
}

}  // namespace

TokenizerFiles TokenizerFiles::read(const std::string& model, const Finder& find,
                                    bool space_before_text) {
  return blaming_json_errors_on("the tokenizer files of " + model, [&] {
    const std::optional<fs::path> whole = find("tokenizer.json");
    const TokenizerSettings settings = TokenizerSettings::read(find, whole.has_value());
    TokenizerFiles files =
        whole ? from_tokenizer_json(*whole) : from_older_files(model, find, settings.kind);
    Reconciler(files, settings).follow_settings(space_before_text);
    files.max_length = length_limit(
        settings.values.value("model_max_length", settings.values.value("max_len", Json())));
    return files;
  });
}

std::unique_ptr<Tokenizer> TokenizerFiles::make() const {
  return blaming_json_errors_on(file, [&] {
    const std::string type = model_type(tokenizer);
    if (type == "WordPiece") return make_wordpiece(*this);
    if (type == "BPE") return make_byte_bpe(*this);
    if (type == "Unigram") return make_unigram(*this);
    throw InputError(
        "{}: the tokenizer's model is {}, and only WordPiece, BPE and Unigram are supported. {}",
        file.string(), quote(type), model_advice);
  });
}

std::unique_ptr<Tokenizer> read_tokenizer(const fs::path& file) {
  return from_tokenizer_json(file).make();
}

std::size_t length_limit(const Json& length) {
  return length.is_number() && length < INT32_MAX ? length.get<std::size_t>() : SIZE_MAX;
}

}  // namespace domsweep::text
