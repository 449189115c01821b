#include "file_tokenizer.hpp"

#include <algorithm>

#include "domsweep/core/model_advice.hpp"
#include "domsweep/core/wording.hpp"

namespace domsweep::text {
namespace {

constexpr Normalization no_normalization{false, false, false, false};

/// Appends the added tokens of a text, and leaves what lies between them to `append_plain`.
void cut_at(const AddedTokens& added, std::string_view utf8, std::size_t enough, Pieces& pieces,
            const auto& append_plain) {
  // A token may start among the spaces that the last one took.
  for (std::uint32_t start = 0, from = 0; start < utf8.size() && pieces.size() < enough;) {
    const std::optional<AddedTokens::Match> match = added.find(utf8, from);
    const std::size_t end = match ? std::max(start, match->taken.begin) : utf8.size();
    const std::size_t before = pieces.size();
    append_plain(utf8.substr(start, end - start));
    for (ByteRange& origin : std::span(pieces.origins).subspan(before))
      origin = {start + origin.begin, start + origin.end};
    if (!match) break;
    pieces.add(match->id, match->own);
    start = match->taken.end;
    from = match->own.end;
  }
}

std::optional<Marks> marks_in_template(const Json& processor) {
  const auto ids_in = [&](const char* form) {
    std::vector<TokenId> ids;  // With -1 for a text.
    for (const Json& part : processor.at(form)) {
      const Json own = part.contains("Sequence")
                           ? Json::array({-1})
                           : processor.at("special_tokens")
                                 .at(part.at("SpecialToken").at("id").get<std::string>())
                                 .at("ids");
      ids.insert(ids.end(), own.begin(), own.end());
    }
    return ids;
  };
  const std::vector<TokenId> single = ids_in("single");
  const std::vector<TokenId> pair = ids_in("pair");
  if (single.size() != 3 || single[1] != -1 || pair.size() < 4) return std::nullopt;
  if (!std::ranges::equal(std::span(pair).first(2), std::span(single).first(2)) ||
      !std::ranges::equal(std::span(pair).last(2), std::span(single).last(2)))
    return std::nullopt;
  return Marks{single.front(),
               single.back(),
               {pair.begin() + 2, pair.end() - 2},
               true,
               processor.at("pair").back().front().at("type_id") != 0};
}

}  // namespace

std::string model_type(const Json& json) {
  const Json& model = json.at("model");
  if (model.contains("type")) return model.at("type");
  if (model.contains("merges")) return "BPE";
  return model.at("vocab").is_array() ? "Unigram" : "WordPiece";
}

std::optional<Marks> marks_in(const Json& processor) {
  const Json type = processor.is_null() ? Json() : processor.at("type");
  if (type == "TemplateProcessing") return marks_in_template(processor);
  if (type != "RobertaProcessing" && type != "BertProcessing") return std::nullopt;
  Marks marks{processor.at("cls").at(1), processor.at("sep").at(1)};
  marks.between.assign(type == "RobertaProcessing" ? 2 : 1, marks.last);
  marks.types_second_text = type == "BertProcessing";
  return marks;
}

FileTokenizer::FileTokenizer(const TokenizerFiles& files)
    : file_(files.file),
      digest_(files.digest),
      normalize_(make_normalizer(files.tokenizer.at("normalizer"))),
      normalization_(normalization_in(files.tokenizer.at("normalizer"))) {
  read_added_tokens(files.tokenizer.at("added_tokens"));
  const std::optional<Marks> marks = marks_in(files.tokenizer.at("post_processor"));
  if (!marks) {
    throw InputError(
        "{}: the post_processor must put one token at each end of a text, as BERT's and "
        "RoBERTa's do",
        file_.string());
  }
  marks_ = *marks;
  for (const TokenId id : {marks_.first, marks_.last}) admit(id);
  for (const TokenId id : marks_.between) admit(id);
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
  throw InputError("{}: the {} is {}, and only {} is supported. {}", file_.string(), part,
                   quote(found), type, model_advice);
}

void FileTokenizer::require_unset(const Json& part, const std::string& key,
                                  const Json& usual) const {
  const Json found = part.value(key, Json());
  if (found.is_null() || found == usual) return;
  throw InputError("{}: {} is {}, and only {} is supported. {}", file_.string(), key, found.dump(),
                   usual.dump(), model_advice);
}

void FileTokenizer::read_added_tokens(const Json& tokens) {
  for (const Json& token : tokens) {
    std::string text = token.at("content");
    const bool is_normalized = token.value("normalized", false);
    if (is_normalized && normalize_) text = normalize_(text).text;
    if (text.empty()) {
      throw InputError("{}: the added token {} has no text to match; remove it", file_.string(),
                       token.at("id").dump());
    }
    (is_normalized ? once_normalized_ : as_written_)
        .add(text, {.id = admit(token.at("id")),
                    .takes_spaces_before = token.value("lstrip", false),
                    .takes_spaces_after = token.value("rstrip", false),
                    .is_whole_word = token.value("single_word", false)});
  }
}

Pieces FileTokenizer::split(std::string_view utf8, std::size_t enough) const {
  Pieces pieces;
  cut_at(as_written_, utf8, enough, pieces,
         [&](std::string_view plain) { append_unnormalized(plain, enough, pieces); });
  return pieces;
}

void FileTokenizer::append_unnormalized(std::string_view utf8, std::size_t enough,
                                        Pieces& pieces) const {
  const auto append_normalized = [&](std::string_view text) {
    cut_at(once_normalized_, text, enough, pieces,
           [&](std::string_view plain) { append(plain, no_normalization, enough, pieces); });
  };
  if (!normalize_) return append_normalized(utf8);
  if (normalization_ && once_normalized_.empty())
    return append(utf8, *normalization_, enough, pieces);

  const NormalizedText normalized = normalize_(utf8);
  const std::size_t before = pieces.size();
  append_normalized(normalized.text);
  for (ByteRange& origin : std::span(pieces.origins).subspan(before)) {
    const std::uint32_t begin = normalized.origins[origin.begin].begin;
    origin = {begin, std::max(begin, normalized.origins[origin.end - 1].end)};
  }
}

}  // namespace domsweep::text
