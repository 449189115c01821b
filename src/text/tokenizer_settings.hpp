#pragma once

#include <map>

#include "domsweep/text/tokenizer_files.hpp"

namespace domsweep::text {

/// The class that transformers would use. The generic one takes tokenizer.json as it is.
enum class TokenizerClass : unsigned char { generic, bert, roberta, xlm_roberta, mpnet };

/// tokenizer_config.json, and the two files that older releases of transformers wrote beside it.
struct TokenizerSettings {
  static TokenizerSettings read(const TokenizerFiles::Finder& find, bool has_tokenizer_json);

  fs::path file;  ///< Empty if there is none.
  Json values = Json::object();
  TokenizerClass kind = TokenizerClass::generic;
  std::string class_name = "PreTrainedTokenizerFast";

  std::map<TokenId, Json> added;     ///< Each as an entry of tokenizer.json's added_tokens.
  bool lists_all_added = false;      ///< Otherwise tokenizer.json may have more.
  Json roles = Json::object();       ///< Such as "cls_token": "[CLS]".
  std::vector<Json> special_tokens;  ///< Those of the roles, then the others.
};

/// From a text or an object, with every flag spelt out and no id.
Json added_token(const Json& given, bool special);

}  // namespace domsweep::text
