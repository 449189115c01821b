#include "jobs/materials.hpp"

#include <utility>

#include "domsweep/core/stop.hpp"

namespace domsweep::jobs {

TokenizedModel::TokenizedModel(TextModel model, const data::Corpus& corpus)
    : model_(std::move(model)), digest_(model_.digest()) {
  for (const data::Domain& domain : corpus.domains) {
    throw_if_stop_requested();
    DomainTokens& tokenized = domains_.emplace_back();
    for (const data::Row& row : domain.rows) {
      const text::Encoding encoding = model_.encode(row.text);
      tokenized.ids.insert(tokenized.ids.end(), encoding.tokens.begin(), encoding.tokens.end());
      tokenized.offsets.push_back(tokenized.ids.size());
      tokenized.truncated += encoding.truncated ? 1 : 0;
    }
  }
}

Materials::Materials(config::Study settings, data::Corpus data, std::vector<Target> job_targets,
                     Models models, train::Compute where, int rank_threads)
    : study(std::move(settings)),
      corpus(std::move(data)),
      targets(std::move(job_targets)),
      task_model(std::move(models.task), corpus),
      compute(std::move(where)),
      threads(rank_threads) {
  if (models.sentence) sentence_model.emplace(std::move(*models.sentence), corpus);
}

Tokens TokenizedModel::tokens(std::size_t domain, data::RowIndex row) const {
  const DomainTokens& all = domains_[domain];
  return Tokens(all.ids).subspan(all.offsets[row], all.offsets[row + 1] - all.offsets[row]);
}

std::vector<Tokens> TokenizedModel::tokens(const RowSet& set) const {
  std::vector<Tokens> sequences;
  sequences.reserve(set.size());
  for (const data::RowIndex row : set.rows) sequences.push_back(tokens(set.domain, row));
  return sequences;
}

double TokenizedModel::flops(std::size_t domain, std::size_t rows) const {
  const DomainTokens& all = domains_[domain];
  const double mean_length =
      static_cast<double>(all.ids.size()) / static_cast<double>(all.offsets.size() - 1);
  return model_.config.flops_per_token() * mean_length * static_cast<double>(rows);
}

}  // namespace domsweep::jobs
