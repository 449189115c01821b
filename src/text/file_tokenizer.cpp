#include "file_tokenizer.hpp"

#include <algorithm>

#include "characters.hpp"
#include "domsweep/core/wording.hpp"

namespace domsweep::text {
namespace {

std::string_view without_final_spaces(std::string_view text) {
  while (!text.empty()) {
    const Character last = character_at(text, text.size() - 1);
    if (u_isUWhiteSpace(last.code) == 0) break;
    text = text.substr(0, last.origin.begin);
  }
  return text;
}

}  // namespace

FileTokenizer::FileTokenizer(const Json& json, const fs::path& file)
    : file_(file), digest_(digest_bytes(MappedFile(file).bytes())) {
  read_added_tokens(json);
  read_marks(json.at("post_processor"));
}

TokenId FileTokenizer::admit(const Json& number) {
  const auto id = number.get<TokenId>();
  if (id < 0)
    throw InputError("{}: the token id {} is out of range", file_.string(), number.dump());
  vocabulary_size_ = std::max(vocabulary_size_, static_cast<std::size_t>(id) + 1);
  return id;
}

void FileTokenizer::require_type(const Json& json, const char* part, std::string_view type) const {
  const std::string found =
      json.at(part).is_null() ? "none" : json.at(part).at("type").get<std::string>();
  if (found == type) return;
  throw InputError("{}: the {} is {}, and only {} is supported", file_.string(), part, quote(found),
                   type);
}

void FileTokenizer::read_added_tokens(const Json& json) {
  for (const Json& token : json.at("added_tokens")) {
    const std::string text = token.at("content");
    const bool normalized = token.value("normalized", false) && !json.at("normalizer").is_null();
    if (text.empty() || normalized || token.value("single_word", false) ||
        token.value("rstrip", false)) {
      throw InputError(
          "{}: the added token {} is normalized, single-word or stripped on the right, which is "
          "not supported",
          file_.string(), quote(text));
    }
    added_.push_back({text, admit(token.at("id")), token.value("lstrip", false)});
  }
  std::ranges::stable_sort(added_, std::greater(),
                           [](const AddedToken& added) { return added.text.size(); });
}

void FileTokenizer::read_marks(const Json& processor) {
  const bool roberta = processor.at("type") == "RobertaProcessing";
  if (roberta || processor.at("type") == "BertProcessing") {
    marks_ = {admit(processor.at("cls").at(1)), admit(processor.at("sep").at(1))};
    marks_.between.assign(roberta ? 2 : 1, marks_.last);
    return;
  }
  const Json& pair = processor.at("pair");
  const auto special = [&](std::size_t place) {
    const std::string name = pair.at(place).at("SpecialToken").at("id");
    return admit(processor.at("special_tokens").at(name).at("ids").at(0));
  };
  marks_ = {special(0), special(pair.size() - 1), {}};
  for (std::size_t place = 2; place + 2 < pair.size(); ++place)
    marks_.between.push_back(special(place));
}

Pieces FileTokenizer::split(std::string_view utf8, std::size_t enough) const {
  Pieces pieces;
  std::vector<std::size_t> next_use;  // Of each added token, which is matched as written.
  next_use.reserve(added_.size());
  for (const AddedToken& added : added_) next_use.push_back(utf8.find(added.text));

  for (std::uint32_t start = 0; start < utf8.size() && pieces.size() < enough;) {
    for (std::size_t i = 0; i < added_.size(); ++i) {
      if (next_use[i] < start) next_use[i] = utf8.find(added_[i].text, start);
    }
    const auto nearest = std::ranges::min_element(next_use);
    const bool any = nearest != next_use.end() && *nearest != std::string_view::npos;
    const AddedToken* found = any ? &added_[nearest - next_use.begin()] : nullptr;
    const auto stop = static_cast<std::uint32_t>(any ? *nearest : utf8.size());
    const std::string_view plain = utf8.substr(start, stop - start);

    const std::size_t before = pieces.size();
    append(any && found->takes_spaces_before ? without_final_spaces(plain) : plain, enough, pieces);
    for (ByteRange& origin : std::span(pieces.origins).subspan(before))
      origin = {start + origin.begin, start + origin.end};
    if (!any) break;
    start = stop + found->text.size();
    pieces.add(found->id, {stop, start});
  }
  return pieces;
}

std::unique_ptr<Tokenizer> read_tokenizer(const fs::path& file) {
  return interpret_json_file(file, [&](const Json& json) {
    const Json& model = json.at("model");
    const std::string type = model.value("type", model.contains("merges") ? "BPE" : "WordPiece");
    if (type == "WordPiece") return make_wordpiece(json, file);
    if (type == "BPE") return make_byte_bpe(json, file);
    throw InputError("{}: the model is {}, and only WordPiece and BPE are supported", file.string(),
                     quote(type));
  });
}

}  // namespace domsweep::text
