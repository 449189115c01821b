#pragma once

#include "domsweep/nn/classifier.hpp"
#include "domsweep/nn/mean_classifier.hpp"
#include "jobs/problems/problem.hpp"

/// Shared by the tasks that label a whole text, pair or image.
namespace domsweep::jobs {

/// One sequence per row.
class EncodedWhole : public Encoded {
 public:
  EncodedWhole(std::span<const Input> rows, const TextModel& model) {
    for (const Input& row : rows) {
      text::Encoding encoding = encode(row, model);
      truncated_rows += encoding.truncated ? 1 : 0;
      first_sequences.push_back(sequences.size());
      sequences.emplace_back(ids_.emplace_back(std::move(encoding.tokens)), encoding.second_text);
    }
  }

 private:
  static text::Encoding encode(const Input& row, const TextModel& model) {
    if (!row.second_text().empty())
      return model.tokenizer->encode_pair(row.text(), row.second_text(), model.max_length);
    if (row.pixels().empty()) return model.encode(row.text());
    text::Encoding encoding{std::vector<TokenId>(row.pixels().size())};
    std::ranges::transform(row.pixels(), encoding.tokens.begin(),
                           [](unsigned char pixel) { return pixel; });
    return encoding;
  }

  std::deque<std::vector<TokenId>> ids_;
};

class WholeRowProblem : public Problem {
 public:
  WholeRowProblem(const config::Study& study, const data::Corpus& corpus, const TextModel& model,
                  nn::Loss loss)
      : model_(model),
        pools_by_mean_(study.train.recipe == config::Recipe::automatic),
        labels_(corpus.spellings.empty() ? corpus.labels : corpus.spellings),
        loss_(loss) {}

  std::unique_ptr<nn::Model> make_encoder_model(const nn::EncoderConfig& config) const final {
    if (pools_by_mean_) return std::make_unique<nn::MeanClassifier>(config, labels_.size(), loss_);
    return std::make_unique<nn::Classifier>(config, labels_.size(), loss_);
  }
  std::string describe_truncation() const final {
    return fmt::format("{} tokens", model_.max_length);
  }

 protected:
  const TextModel& model_;
  bool pools_by_mean_;
  const std::vector<std::string>& labels_;

 private:
  nn::Loss loss_;
};

}  // namespace domsweep::jobs
