#pragma once

#include <span>
#include <vector>

#include "jobs/inputs/keyed_rows.hpp"

namespace domsweep::jobs {

struct RowRef {
  std::size_t domain = 0;
  data::RowIndex row = 0;

  const data::Row& in(const data::Corpus& corpus) const { return corpus.domains[domain].rows[row]; }
};

/// Some rows of one domain, and any acquired since, with where they stand in the corpus.
struct RowSet : LabelledRows {
  RowSet(const data::Corpus& corpus, std::size_t domain_index, std::vector<data::RowIndex> indices,
         std::vector<RowRef> others = {});

  std::vector<RowRef> refs() const;
  RowSet with(const data::Corpus& corpus, std::span<const RowRef> more) const;

  std::size_t domain;
  std::vector<data::RowIndex> rows;
  std::vector<RowRef> acquired;
};

inline constexpr std::size_t shard_rows = 4096;

/// Pools are scored and embedded in shards, which spread over the ranks. A shard is cut from the
/// domain's whole pool, so all targets share its embeddings.
std::vector<RowSet> pool_shards(const data::Corpus& corpus, std::size_t domain);

struct Target {
  /// Throws InputError if the domain has too few rows.
  static Target of(const data::Corpus& corpus, const config::Study& study, std::size_t domain);

  /// The target as it is once these pool rows are labelled.
  Target after(const data::Corpus& corpus, std::span<const Pick> picked) const;

  /// Throws InputError unless a model can be trained on its labelled rows.
  void require_two_classes(const data::Corpus& corpus) const;

  /// Throws InputError if there is no other domain.
  void require_sources() const;

  /// The pool is the sources' rows, end to end.
  std::size_t pool_size() const;
  Pool pool() const;
  LabelledPool labelled_pool() const;
  std::vector<RowRef> pool_refs() const;

  RowRef row_at(const Pick& pick) const {
    return {sources[pick.source].domain, sources[pick.source].rows[pick.position]};
  }

  std::string name;
  RowSet test;
  RowSet dev;
  RowSet train;
  RowSet labelled;  ///< `train`, and any rows labelled since.
  RowSet half_a;    ///< Half of `train`, and any rows labelled since.
  RowSet half_b;
  RowSet model_selection;  ///< Empty except in the `order` job.
  RowSet spare;            ///< Rows of its own that are in no split. Their labels are never read.
  std::vector<RowSet> rounds;   ///< The labelled rows beyond `train`, as they came.
  std::vector<RowSet> sources;  ///< What each other domain offers.
};

}  // namespace domsweep::jobs
