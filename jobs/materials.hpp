#pragma once

#include <optional>
#include <vector>

#include "domsweep/config/study.hpp"
#include "domsweep/data/corpus.hpp"
#include "domsweep/train/team.hpp"
#include "jobs/models.hpp"
#include "jobs/row_set.hpp"

namespace domsweep::jobs {

/// A model, and the corpus as it sees it.
class TokenizedModel {
 public:
  TokenizedModel(TextModel model, const data::Corpus& corpus);

  const TextModel& model() const { return model_; }
  const Digest& digest() const { return digest_; }

  Tokens tokens(std::size_t domain, data::RowIndex row) const;
  std::vector<Tokens> tokens(const RowSet& set) const;
  std::size_t truncated_rows(std::size_t domain) const { return domains_[domain].truncated; }

  /// Of a forward pass over this many rows of the domain's mean length.
  double flops(std::size_t domain, std::size_t rows) const;
  double flops(const RowSet& set) const { return flops(set.domain, set.size()); }

 private:
  struct DomainTokens {
    std::vector<TokenId> ids;
    std::vector<std::size_t> offsets{0};
    std::size_t truncated = 0;
  };

  TextModel model_;
  Digest digest_;
  std::vector<DomainTokens> domains_;
};

/// What a job's tasks work from. Every rank holds the same, and it must outlive their graph.
struct Materials {
  Materials(config::Study settings, data::Corpus data, std::vector<Target> job_targets,
            Models models, train::Compute where = {}, int rank_threads = 1);
  Materials(const Materials&) = delete;
  Materials& operator=(const Materials&) = delete;

  config::Study study;
  data::Corpus corpus;
  std::vector<Target> targets;
  TokenizedModel task_model;
  std::optional<TokenizedModel> sentence_model;
  train::Compute compute;
  int threads = 1;

  /// For the keys of tasks that run a model.
  std::string_view precision() const {
    return compute.device.precision == at::kFloat ? "fp32" : "bf16";
  }

  const std::string& domain_name(const RowSet& set) const {
    return corpus.domains[set.domain].name;
  }
};

}  // namespace domsweep::jobs
