#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <deque>

#include "domsweep/data/folding.hpp"
#include "domsweep/nn/tagger.hpp"
#include "domsweep/stats/spans.hpp"
#include "jobs/problems/problem.hpp"

namespace domsweep::jobs {
namespace {

std::vector<std::int64_t> tags_of(const RowList& rows) {
  std::vector<std::int64_t> tags;
  for (const data::Row* row : rows) tags.insert(tags.end(), row->tags.begin(), row->tags.end());
  return tags;
}

/// A word's tag is that of its first token. A long text goes on in a further sequence.
class EncodedWords final : public Encoded {
 public:
  EncodedWords(std::span<const Input> rows, const TextModel& model, std::size_t tags)
      : tags_(tags) {
    const text::Marks& marks = model.tokenizer->marks();
    const std::size_t room = model.max_length - marks.count();
    std::vector<TokenId> open;
    std::size_t tokens_before = 0;
    const auto close = [&] {
      marks.put_around(open);
      tokens_before += sequences.emplace_back(ids_.emplace_back(std::exchange(open, {}))).size();
    };

    for (const Input& row : rows) {
      first_sequences.push_back(sequences.size());
      bool is_truncated = false;
      for (const std::string_view word : data::words_in(row.text())) {
        // Byte-level BPE takes the space before a word as part of it.
        const std::string spaced =
            (word.data() == row.text().data() ? "" : " ") + std::string(word);
        std::vector<TokenId> pieces = model.tokenizer->split(spaced, room + 1).tokens;
        is_truncated |= pieces.size() > room;
        pieces.resize(std::clamp<std::size_t>(pieces.size(), 1, room), marks.last);

        if (open.size() + pieces.size() > room) close();
        first_tokens_.push_back(tokens_before + (marks.count() / 2) + open.size());
        open.insert(open.end(), pieces.begin(), pieces.end());
      }
      close();
      word_ends_.push_back(first_tokens_.size());
      truncated_rows += is_truncated ? 1 : 0;
      split_rows += sequences.size() > first_sequences.back() + 1 ? 1 : 0;
    }
  }

  Targets gold_targets(const RowList& rows) const override {
    const std::vector<std::int64_t> gold = tags_of(rows);
    return make_targets(
        [&](std::size_t word, std::span<float> target) { target[gold.at(word)] = 1; });
  }

  Targets soft_targets(const Matrix& logits) const override {
    return make_targets([&](std::size_t word, std::span<float> target) {
      std::ranges::copy(logits.row(first_tokens_[word]), target.begin());
      softmax(target, 0, 1, 1);
    });
  }

  std::vector<Prediction> predict(const Matrix& logits) const override {
    std::vector<Prediction> predictions(first_tokens_.size());
    std::ranges::transform(first_tokens_, predictions.begin(),
                           [&](std::size_t token) { return likeliest(logits.row(token)); });
    return predictions;
  }

  /// The confidence is the geometric mean over the words, and the margin their least. The entropy
  /// and the energy are means.
  std::vector<Reading> read(const Matrix& logits) const override {
    std::vector<Reading> readings;
    for (std::size_t word = 0; const std::size_t end : word_ends_) {
      const auto count = static_cast<float>(end - word);
      Reading& reading = readings.emplace_back(Reading{.uncertainty = {0, 0, 0, 1}});
      auto& [confidence, entropy, energy, margin] = reading.uncertainty;
      for (; word < end; ++word) {
        const acquire::Softmax tags = over_classes(logits.row(first_tokens_[word]));
        const acquire::Uncertainty own = tags.uncertainty();
        reading.predictions.push_back(tags.best());
        confidence += std::log(own[acquire::confidence_column]) / count;
        entropy += own[acquire::entropy_column] / count;
        energy += own[acquire::energy_column] / count;
        margin = std::min(margin, own[acquire::margin_column]);
      }
      confidence = std::exp(confidence);
    }
    return readings;
  }

 private:
  /// Every word weighs the same, whatever its text's length.
  Targets make_targets(const auto& fill) const {
    Targets targets;
    std::size_t word = 0;
    for (std::size_t first = 0; const Tokens sequence : sequences) {
      const std::span target(targets.emplace_back(sequence.size() * tags_));
      for (; word < first_tokens_.size() && first_tokens_[word] < first + sequence.size(); ++word)
        fill(word, target.subspan((first_tokens_[word] - first) * tags_, tags_));
      first += sequence.size();
    }
    return targets;
  }

  std::size_t tags_;
  std::deque<std::vector<TokenId>> ids_;
  std::vector<std::size_t> first_tokens_;  ///< Of each word, among all tokens.
  std::vector<std::size_t> word_ends_;     ///< By row.
};

class Tagging final : public Problem {
 public:
  Tagging(const data::Corpus& corpus, const TextModel& model)
      : model_(model), tags_(corpus.labels), tags_scored_(corpus.labels_scored()) {}

  std::unique_ptr<nn::Model> make_encoder_model(const nn::EncoderConfig& config) const override {
    return std::make_unique<nn::Tagger>(config, tags_.size());
  }

  std::unique_ptr<Encoded> encode(std::span<const Input> rows) const override {
    return std::make_unique<EncodedWords>(rows, model_, tags_.size());
  }

  Digest digest() const override { return digest_of("tagging", tags_); }

  std::size_t count_predictions(const data::Row& row) const override { return row.tags.size(); }

  std::vector<double> score(const RowList& rows, Predictions predictions) const override {
    const std::vector<std::int64_t> truth = tags_of(rows);
    std::vector<std::size_t> lengths(rows.size());
    std::ranges::transform(rows, lengths.begin(),
                           [](const data::Row* row) { return row->tags.size(); });

    std::vector<double> scores = stats::classification_scores(truth, predictions);
    scores.insert(scores.begin(), stats::span_f1(truth, predictions, lengths, tags_scored_));
    return scores;
  }

  std::vector<stats::ClassCounts> count_by_class(const RowList& rows,
                                                 Predictions predictions) const override {
    return stats::count_by_class(tags_of(rows), predictions);
  }

  bool is_right(const data::Row& row, Predictions own) const override {
    return std::ranges::equal(row.tags, own);
  }

  bool has_collapsed(const RowList& rows, Predictions predictions) const override {
    return stats::has_collapsed(tags_of(rows), predictions);
  }

  std::string spell(const Input& /*row*/, Predictions own) const override {
    std::vector<std::string_view> names;
    for (const Prediction tag : own) names.emplace_back(tags_[tag]);
    return fmt::to_string(fmt::join(names, " "));
  }

  std::string describe_truncation() const override {
    return fmt::format("{} tokens a word", model_.max_length - model_.tokenizer->marks().count());
  }

 private:
  const TextModel& model_;
  const std::vector<std::string>& tags_;
  std::vector<std::string> tags_scored_;
};

}  // namespace

ProblemKind tagging() {
  ProblemKind kind{.task = {.name = "tagging", .label = config::TaskKind::Label::tag_for_each_word},
                   .metrics = {"span_f1"},
                   .select_method = "margin",
                   .order_methods = {"min-confidence", "norm-min-confidence", "longest"},
                   .make = [](const config::Study&, const data::Corpus& corpus,
                              const TextModel& model) -> std::unique_ptr<Problem> {
                     return std::make_unique<Tagging>(corpus, model);
                   }};
  std::ranges::copy(classification().metrics, std::back_inserter(kind.metrics));
  return kind;
}

}  // namespace domsweep::jobs
