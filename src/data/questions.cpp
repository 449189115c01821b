#include "domsweep/data/questions.hpp"

#include <algorithm>
#include <regex>
#include <set>

#include "cell_values.hpp"
#include "domsweep/core/error.hpp"
#include "domsweep/data/folding.hpp"
#include "domsweep/data/labels.hpp"
#include "formats.hpp"
#include "grid.hpp"
#include "json_cells.hpp"

namespace domsweep::data {
namespace {

namespace dom = simdjson::dom;

bool has(dom::element element, std::string_view pointer) {
  const auto found = element.at_pointer(pointer);
  return found.error() == simdjson::SUCCESS && !found.is_null();
}

std::string_view text_at(dom::element element, std::string_view pointer) {
  return has(element, pointer) ? element.at_pointer(pointer).get_string().value() : "";
}

/// pandas makes 7.0 of 7 once a column has a gap.
std::optional<std::int64_t> offset_at(dom::element element, std::string_view pointer) {
  if (!has(element, pointer)) return std::nullopt;
  Cell cell;
  fill_cell(cell, element.at_pointer(pointer));
  const std::optional<double> number = label_number(cell.text);
  if (!number) throw simdjson::simdjson_error(simdjson::INCORRECT_TYPE);
  return static_cast<std::int64_t>(std::clamp<double>(*number, 0, max_record_bytes));
}

/// Where each layout keeps a question's first answer. MRQA's ends are inclusive.
struct AnswerPointers {
  std::string_view text;
  std::string_view first;
  std::string_view last;
};
constexpr std::array<AnswerPointers, 4> layouts{{
    {"/detected_answers/0/text", "/detected_answers/0/char_spans/0/0",
     "/detected_answers/0/char_spans/0/1"},
    {"/detected_answers/text/0", "/detected_answers/char_spans/0/start/0",
     "/detected_answers/char_spans/0/end/0"},
    {"/answers/0/text", "/answers/0/answer_start"},
    {"/answers/text/0", "/answers/answer_start/0"},
}};

std::optional<ClaimedAnswer> claimed_answer(dom::element question) {
  if (has(question, "/is_impossible") && question["is_impossible"].get_bool().value())
    return std::nullopt;
  for (const AnswerPointers& layout : layouts) {
    if (!has(question, layout.text)) continue;
    const std::string_view text = text_at(question, layout.text);
    const std::optional<std::int64_t> first = offset_at(question, layout.first);
    const auto last = layout.last.empty() ? std::nullopt : offset_at(question, layout.last);
    return ClaimedAnswer{
        text, first.value_or(0),
        first && last ? *last + 1 - *first : static_cast<std::int64_t>(count_characters(text)),
        first.has_value()};
  }
  // Answers in no known layout must not pass for a question that has none.
  if (has(question, "/answers/0") && !has(question, "/detected_answers"))
    throw simdjson::simdjson_error(simdjson::NO_SUCH_FIELD);
  return std::nullopt;
}

void read_question(dom::element question, RawQuestion raw, const QuestionSink& sink) {
  raw.question = question["question"].value().is_null() ? "" : text_at(question, "/question");
  raw.claimed = claimed_answer(question);
  if (raw.claimed) {
    const dom::array answers =
        question.at_pointer(has(question, "/answers/text") ? "/answers/text" : "/answers");
    for (const dom::element answer : answers)
      raw.answers.emplace_back(text_at(answer, answer.is_object() ? "/text" : ""));
    if (raw.answers.empty()) raw.answers.emplace_back(raw.claimed->text);
  }
  sink(raw);
}

/// Reads MRQA's and SQuAD's records, and notes the keys that play no part.
class NestedQuestions {
 public:
  NestedQuestions(const QuestionSink& sink, OtherColumns others) : sink_(sink), others_(others) {}

  /// A passage with its questions, or with one beside it.
  void read(dom::element record, std::size_t line) {
    if (has(record, "/header")) return;
    RawQuestion raw{
        .passage = record["context"].value().is_null() ? "" : text_at(record, "/context"),
        .subset = text_at(record, "/subset"),
        .line = line};
    const auto hand_on = [&](dom::element question, bool is_within) {
      other_cells_.clear();
      note_others(record);
      if (is_within) note_others(question);
      raw.other_cells = other_cells_;
      read_question(question, raw, sink_);
    };
    if (!has(record, "/qas")) return hand_on(record, false);
    for (const dom::element question : record["qas"].get_array()) hand_on(question, true);
  }

  static bool is_read(std::string_view key) {
    constexpr std::array<std::string_view, 7> keys{
        "context", "qas", "question", "answers", "detected_answers", "is_impossible", "subset"};
    return std::ranges::count(keys, key) > 0;
  }

  void note_unread(std::string_view key) {
    if (unread_.size() < max_columns && !unread_.contains(key)) unread_.emplace(key);
  }

  Layout layout(std::string format) const {
    Layout layout{
        std::move(format),
        {{"text", quote("question")}, {"context", quote("context")}, {"label", quote("answers")}}};
    for (const std::string& key : unread_) layout.unread.push_back(quote(key));
    return layout;
  }

 private:
  /// Lists, such as MRQA's tokens, are not kept.
  void note_others(dom::object fields) {
    for (const auto [key, value] : fields) {
      if (is_read(key)) continue;
      note_unread(key);
      if (others_ == OtherColumns::skip || value.is_array() || value.is_object()) continue;
      Cell cell;
      fill_cell(cell, value);
      other_cells_.push_back({std::string(key), std::move(cell.text)});
    }
  }

  const QuestionSink& sink_;
  OtherColumns others_;
  std::set<std::string, std::less<>> unread_;
  std::vector<OtherCell> other_cells_;
};

/// SQuAD's is one object, of any size and on any number of lines.
bool is_squad(std::string_view opening) {
  static const std::regex start(R"re(^\s*\{\s*("version"\s*:[^,]*,\s*)?"data"\s*:)re");
  opening = opening.substr(0, 200);
  return std::regex_search(opening.begin(), opening.end(), start);
}

/// A file whose columns the config names is a table, whatever else it has.
bool is_nested(const fs::path& path, const config::Domain& domain) {
  const std::string format = format_of(path, domain);
  if (domain.context.index() != 0 || format == "xlsx" || fs::is_directory(path)) return false;
  if (format == "parquet") {
    const std::vector<std::string> names = parquet_columns(path);
    return std::ranges::count(names, "answers") > 0 && std::ranges::count(names, "context") > 0;
  }
  TextFile file(path, domain);
  if (format != "jsonl" && !trim(file.peek()).starts_with('{')) return false;
  if (is_squad(file.peek())) return true;
  if (looks_like_data_frame(path, domain)) return false;
  bool nested = false;
  JsonRecords(path).for_each(std::move(file), [&](dom::element first, std::size_t /*line*/) {
    // A selection may carry a source's answers along, beside the new one.
    const bool is_selection = domain.labels == config::Labels::returned && has(first, "/text");
    nested =
        has(first, "/header") || has(first, "/qas") || (has(first, "/answers") && !is_selection);
    return false;
  });
  return nested;
}

struct CellAnswers {
  std::vector<std::string> texts;
  std::optional<double> start;  ///< Of the first.
};

/// A text, Hugging Face's {"text": [...], "answer_start": [...]}, or a list of texts or of spans.
CellAnswers answers_in(std::string_view cell) {
  CellAnswers as_text;
  if (!trim(cell).empty()) as_text.texts.emplace_back(trim(cell));
  const std::optional<Json> value = structure_in(cell);
  if (!value || (value->is_object() && !value->contains("text"))) return as_text;

  CellAnswers found;
  for (const Json& item : value->is_object() ? (*value)["text"] : *value) {
    const Json& text = item.contains("text") ? item["text"] : item;
    if (!text.is_string()) return as_text;
    found.texts.emplace_back(trim(text.get<std::string>()));
  }
  for (const char* place : {"/answer_start/0", "/answer_start", "/0/answer_start", "/0/start"}) {
    const Json::json_pointer start(place);
    if (value->contains(start) && (*value)[start].is_number())
      found.start = (*value)[start].get<double>();
  }
  return found;
}

void read_table_row(const RawRow& row, const QuestionSink& sink) {
  CellAnswers answers = answers_in(row.label);
  if (!answers.start) answers.start = label_number(canonical_label(row.answer_start));
  RawQuestion raw{.question = row.text,
                  .passage = row.passage,
                  .answers = answers.texts,
                  .line = row.line,
                  .id = row.id,
                  .vote = row.vote,
                  .other_cells = row.other_cells};
  if (!answers.texts.empty()) {
    raw.claimed = {.text = answers.texts.front(),
                   .first = static_cast<std::int64_t>(
                       std::clamp<double>(answers.start.value_or(0), 0, max_record_bytes)),
                   .length = static_cast<std::int64_t>(count_characters(answers.texts.front())),
                   .has_offset = answers.start.has_value()};
  }
  sink(raw);
}

}  // namespace

Layout read_questions(const fs::path& path, const config::Domain& domain, const QuestionSink& sink,
                      OtherColumns others) {
  if (!is_nested(path, domain))
    return read_rows(path, domain, [&](const RawRow& row) { read_table_row(row, sink); }, others);
  NestedQuestions questions(sink, others);
  JsonRecords records(path);
  std::size_t line = 0;
  try {
    if (format_of(path, domain) == "parquet") {
      std::vector<std::string> columns = parquet_columns(path);
      std::erase_if(columns, [&](const std::string& name) {
        if (NestedQuestions::is_read(name)) return false;
        questions.note_unread(name);
        return others == OtherColumns::skip;
      });
      read_parquet_as_json(path, columns, [&](std::string_view row) {
        ++line;
        questions.read(records.parse(row, line), line);
      });
      return questions.layout("questions in Parquet");
    }
    TextFile file(path, domain);
    if (is_squad(file.peek())) {
      const dom::array articles = records.parse_whole(file)["data"];
      for (const dom::element article : articles) {
        for (const dom::element paragraph : article["paragraphs"].get_array())
          questions.read(paragraph, ++line);
      }
      return questions.layout("SQuAD");
    }
    records.for_each(std::move(file), [&](dom::element record, std::size_t number) {
      questions.read(record, line = number);
      return true;
    });
    return questions.layout("questions in JSON");
  } catch (const simdjson::simdjson_error&) {
    throw InputError(
        "{}:{}: not MRQA or SQuAD; a record needs \"context\", and for each \"question\" its "
        "\"answers\" with their offsets",
        path.string(), line);
  }
}

}  // namespace domsweep::data
