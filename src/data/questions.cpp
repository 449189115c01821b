#include "domsweep/data/questions.hpp"

#include <algorithm>
#include <regex>

#include "domsweep/core/error.hpp"
#include "domsweep/data/folding.hpp"
#include "domsweep/data/labels.hpp"
#include "formats.hpp"
#include "json_records.hpp"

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
    const auto offset = [&](std::string_view pointer) -> std::int64_t {
      return std::clamp<std::int64_t>(question.at_pointer(pointer).get_int64().value(), 0,
                                      max_record_bytes);
    };
    const std::string_view text = text_at(question, layout.text);
    const std::int64_t first = offset(layout.first);
    return ClaimedAnswer{text, first,
                         layout.last.empty() ? static_cast<std::int64_t>(count_characters(text))
                                             : offset(layout.last) + 1 - first};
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

/// A passage with its questions, or with one beside it.
void read_record(dom::element record, std::size_t line, const QuestionSink& sink) {
  if (has(record, "/header")) return;
  const RawQuestion shared{
      .passage = record["context"].value().is_null() ? "" : text_at(record, "/context"),
      .subset = text_at(record, "/subset"),
      .line = line};
  if (!has(record, "/qas")) return read_question(record, shared, sink);
  for (const dom::element question : record["qas"].get_array())
    read_question(question, shared, sink);
}

/// SQuAD's is one object, of any size and on any number of lines.
bool is_squad(std::string_view opening) {
  static const std::regex start(R"re(^\s*\{\s*("version"\s*:[^,]*,\s*)?"data"\s*:)re");
  opening = opening.substr(0, 200);
  return std::regex_search(opening.begin(), opening.end(), start);
}

bool is_nested(const fs::path& path, const config::Domain& domain) {
  const std::string format = format_of(path, domain);
  if (format == "parquet") return std::ranges::count(parquet_columns(path), "answers") > 0;
  TextFile file(path, domain);
  if (format != "jsonl" && !trim(file.peek()).starts_with('{')) return false;
  if (is_squad(file.peek())) return true;
  bool nested = false;
  JsonRecords(path).for_each(std::move(file), [&](dom::element first, std::size_t /*line*/) {
    nested = has(first, "/header") || has(first, "/qas") || has(first, "/answers");
    return false;
  });
  return nested;
}

/// Its answer is a text, or Label Studio's list of spans.
void read_table_row(const RawRow& row, JsonRecords& records, const QuestionSink& sink) {
  RawQuestion raw{.question = row.text, .passage = row.passage, .line = row.line, .id = row.id};
  std::string_view answer = trim(row.label);
  std::optional<double> start = label_number(canonical_label(row.answer_start));
  if (answer.starts_with("[{\"")) {
    const dom::element spans = records.parse(answer, row.line);
    answer = spans.at_pointer("/0/text");
    start = spans.at_pointer("/0/start").get_double().value();
  }
  if (!answer.empty()) {
    raw.answers = {std::string(answer)};
    raw.claimed = {.text = answer,
                   .first = static_cast<std::int64_t>(
                       std::clamp<double>(start.value_or(0), 0, max_record_bytes)),
                   .length = static_cast<std::int64_t>(count_characters(answer)),
                   .has_offset = start.has_value()};
  }
  sink(raw);
}

}  // namespace

void read_questions(const fs::path& path, const config::Domain& domain, const QuestionSink& sink) {
  JsonRecords records(path);
  std::size_t line = 0;
  try {
    if (!is_nested(path, domain)) {
      read_rows(path, domain, [&](const RawRow& row) {
        line = row.line;
        read_table_row(row, records, sink);
      });
    } else if (format_of(path, domain) == "parquet") {
      read_parquet_as_json(path, {"context", "question", "answers", "detected_answers", "subset"},
                           [&](std::string_view row) {
                             ++line;
                             read_record(records.parse(row, line), line, sink);
                           });
    } else if (TextFile file(path, domain); is_squad(file.peek())) {
      const dom::array articles = records.parse_whole(file)["data"];
      for (const dom::element article : articles) {
        for (const dom::element paragraph : article["paragraphs"].get_array())
          read_record(paragraph, ++line, sink);
      }
    } else {
      records.for_each(std::move(file), [&](dom::element record, std::size_t number) {
        read_record(record, line = number, sink);
        return true;
      });
    }
  } catch (const simdjson::simdjson_error&) {
    throw InputError(
        "{}:{}: not MRQA or SQuAD; a record needs \"context\", and for each \"question\" its "
        "\"answers\" with their offsets",
        path.string(), line);
  }
}

}  // namespace domsweep::data
