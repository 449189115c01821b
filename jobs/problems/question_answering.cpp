#include "domsweep/acquire/uncertainty.hpp"
#include "domsweep/nn/span_finder.hpp"
#include "domsweep/stats/answers.hpp"
#include "domsweep/text/windows.hpp"
#include "jobs/problems/problem.hpp"

namespace domsweep::jobs {
namespace {

/// The loss is the mean of the start's and the end's.
constexpr float weight_of_each_end = 0.5;

Prediction as_prediction(ByteRange range) { return (Prediction{range.begin} << 32) | range.end; }

std::string_view answer_in(const Input& row, Prediction prediction) {
  return ByteRange{static_cast<std::uint32_t>(prediction >> 32),
                   static_cast<std::uint32_t>(prediction)}
      .of(*row.passage());
}

/// Each of the separators becomes one token: the one that ends a text.
text::Pieces split_passage(std::string_view passage, const text::Tokenizer& tokenizer,
                           std::span<const std::string> separators) {
  text::Pieces all;
  for (std::size_t start = 0; start < passage.size();) {
    std::size_t end = passage.size();
    std::size_t mark_size = 0;
    for (const std::string& mark : separators) {
      const std::size_t found = passage.substr(0, end + mark.size()).find(mark, start);
      if (found <= end) std::tie(end, mark_size) = std::pair(found, mark.size());
    }
    const text::Pieces part = tokenizer.split(passage.substr(start, end - start),
                                              std::numeric_limits<std::size_t>::max());
    const auto range = [start](std::size_t begin, std::size_t stop) {
      return ByteRange{static_cast<std::uint32_t>(start + begin),
                       static_cast<std::uint32_t>(start + stop)};
    };
    for (std::size_t i = 0; i < part.size(); ++i)
      all.add(part.tokens[i], range(part.origins[i].begin, part.origins[i].end));
    if (mark_size > 0) all.add(tokenizer.marks().last, range(end - start, end - start + mark_size));
    start = end + mark_size;
  }
  return all;
}

class EncodedQuestions final : public Encoded {
 public:
  EncodedQuestions(std::span<const Input> rows, const text::Tokenizer& tokenizer,
                   const text::WindowSizes& sizes, const config::Questions& settings)
      : longest_answer_(settings.answer_length), overlap_(sizes.overlap) {
    for (const Input& row : rows) {
      if (questions_.empty() || *questions_.back().row.passage() != *row.passage())
        passages_.push_back(split_passage(*row.passage(), tokenizer, settings.separators));
      const text::Pieces asked = tokenizer.split(row.text(), sizes.question + 1);
      const Question& question = questions_.emplace_back(
          row, &passages_.back(),
          text::make_windows(asked.tokens, passages_.back().tokens, tokenizer.marks(), sizes));
      truncated_rows += asked.size() > sizes.question ? 1 : 0;
      split_rows += question.windows.size() > 1 ? 1 : 0;
      first_sequences.push_back(sequences.size());
      for (const text::Window& window : question.windows)
        sequences.emplace_back(window.tokens,
                               tokenizer.marks().second_text_at(window.passage_start));
    }
  }

  /// A window that lacks any of the answer points at its first token.
  Targets gold_targets(const RowList& rows) const override {
    Targets targets;
    for (std::size_t row = 0; const Question& question : questions_) {
      const std::vector<ByteRange>& origins = question.passage->origins;
      const ByteRange answer = rows[row++]->answer;
      const std::size_t first =
          std::ranges::upper_bound(origins, answer.begin, {}, &ByteRange::end) - origins.begin();
      const std::size_t end =
          std::ranges::lower_bound(origins, answer.end, {}, &ByteRange::begin) - origins.begin();
      for (const text::Window& window : question.windows) {
        const bool inside = window.first_piece <= first && first < end &&
                            end <= window.first_piece + window.piece_count();
        const auto token_of = [&](std::size_t piece) {
          return inside ? window.passage_start + piece - window.first_piece : 0;
        };
        std::vector<float>& target = targets.emplace_back(2 * window.tokens.size());
        target[2 * token_of(first)] = target[(2 * token_of(end - 1)) + 1] = weight_of_each_end;
      }
    }
    return targets;
  }

  Targets soft_targets(const Matrix& logits) const override {
    Targets targets;
    auto next = logits.values.begin();
    for (const Tokens sequence : sequences) {
      std::vector<float>& target = targets.emplace_back(next, next + (2 * std::ssize(sequence)));
      for (const std::size_t column : {0, 1}) softmax(target, column, 2, weight_of_each_end);
      next += std::ssize(target);
    }
    return targets;
  }

  std::vector<Reading> read(const Matrix& logits) const override {
    std::vector<Reading> readings;
    readings.reserve(questions_.size());
    std::span<const float> left = logits.values;
    for (const Question& question : questions_) readings.push_back(read_one(question, left));
    return readings;
  }

 private:
  struct Question {
    Input row;
    const text::Pieces* passage;
    std::vector<text::Window> windows;
  };

  /// Over the valid spans of all its windows, whose logits it takes from the front.
  Reading read_one(const Question& question, std::span<const float>& logits) const {
    acquire::Softmax spans;

    for (const text::Window& window : question.windows) {
      const auto own = logits.subspan(2 * window.passage_start);
      const auto origins =
          std::span(question.passage->origins).subspan(window.first_piece, window.piece_count());
      for (std::size_t first = 0; first < origins.size(); ++first) {
        for (std::size_t last = first; last < std::min(origins.size(), first + longest_answer_);
             ++last) {
          // The cut may have gone through this answer, and the next window sees both its sides.
          const bool at_a_cut = (first == 0 && &window != &question.windows.front()) ||
                                (last + 1 == origins.size() && &window != &question.windows.back());
          if (at_a_cut && last - first + 1 < overlap_) continue;
          spans.add(own[2 * first] + own[(2 * last) + 1],
                    as_prediction({origins[first].begin, origins[last].end}));
        }
      }
      logits = logits.subspan(2 * window.tokens.size());
    }
    return {{spans.best()}, spans.uncertainty()};
  }

  std::size_t longest_answer_;
  std::size_t overlap_;
  std::deque<text::Pieces> passages_;
  std::deque<Question> questions_;
};

class QuestionAnswering final : public Problem {
 public:
  QuestionAnswering(const config::Questions& settings, const TextModel& model)
      : model_(model),
        sizes_{model.max_length, settings.question_length, settings.overlap},
        settings_(settings) {
    const std::size_t least =
        sizes_.question + sizes_.overlap + model.tokenizer->marks().between.size() + 3;
    if (sizes_.length >= least) return;
    throw InputError(
        "model.max_length is {}, but model.question_length and model.overlap need {} or more",
        sizes_.length, least);
  }

  std::unique_ptr<nn::Model> make_encoder_model(const nn::EncoderConfig& config) const override {
    return std::make_unique<nn::SpanFinder>(config);
  }
  std::unique_ptr<Encoded> encode(std::span<const Input> rows) const override {
    return std::make_unique<EncodedQuestions>(rows, *model_.tokenizer, sizes_, settings_);
  }
  Digest digest() const override {
    Digest all = digest_of("qa", sizes_.question, sizes_.overlap, settings_.answer_length);
    for (const std::string& mark : settings_.separators) all = digest_of(all, mark);
    return all;
  }

  std::vector<double> score(const RowList& rows, Predictions predictions) const override {
    stats::AnswerScore total;
    for (std::size_t i = 0; i < rows.size(); ++i) {
      const stats::AnswerScore one =
          stats::score_answer(answer_in(Input(rows[i]), predictions[i]), rows[i]->answers);
      total = {total.f1 + one.f1, total.exact_match + one.exact_match};
    }
    const double percent = 100 / static_cast<double>(rows.size());
    return {total.f1 * percent, total.exact_match * percent};
  }

  bool is_right(const data::Row& row, Predictions own) const override {
    return stats::score_answer(answer_in(Input(&row), own.front()), row.answers).exact_match > 0;
  }
  std::string spell(const Input& row, Predictions own) const override {
    return std::string(answer_in(row, own.front()));
  }
  std::string vote(const Input& row, Predictions own) const override {
    return stats::normalize_answer(answer_in(row, own.front()));
  }
  std::string describe_truncation() const override {
    return fmt::format("a question of {} tokens", sizes_.question);
  }

 private:
  const TextModel& model_;
  text::WindowSizes sizes_;
  config::Questions settings_;
};

}  // namespace

ProblemKind question_answering() {
  return {.task = {"qa", config::TaskKind::Input::question_and_passage,
                   config::TaskKind::Label::answer_span},
          .metrics = {"f1", "exact_match"},
          .confidence_metric = "exact_match",
          // A QA model's calibration error is about 7 points, like the standard error of a score on
          // 50 rows.
          .rows_worth_own_confidence = 50,
          .select_method = "knn-qc",
          .order_methods = {"max-entropy"},
          .make = [](const config::Study& study, const data::Corpus&,
                     const TextModel& model) -> std::unique_ptr<Problem> {
            return std::make_unique<QuestionAnswering>(study.questions, model);
          }};
}

}  // namespace domsweep::jobs
