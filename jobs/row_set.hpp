#pragma once

#include <vector>

#include "domsweep/data/corpus.hpp"

namespace domsweep::jobs {

/// Some rows of one domain. Its digests stand for them in the keys of tasks.
struct RowSet {
  RowSet(const data::Corpus& corpus, std::size_t domain_index, std::vector<data::RowIndex> indices);

  std::size_t size() const { return rows.size(); }

  std::size_t domain;
  std::vector<data::RowIndex> rows;

  Digest texts;
  Digest texts_and_labels;
};

inline constexpr std::size_t shard_rows = 4096;

/// Pools are scored and embedded in shards, which spread over the ranks. A shard is cut from the
/// domain's whole pool, so all targets share its embeddings.
std::vector<RowSet> pool_shards(const data::Corpus& corpus, std::size_t domain);

/// What one other domain offers a target.
struct Source {
  std::vector<data::RowIndex> pool_positions;  ///< Of `rows`, within that domain's whole pool.
  RowSet rows;
};

struct Target {
  /// Throws InputError if the domain has too few rows.
  static Target of(const data::Corpus& corpus, const config::Split& sizes, std::size_t domain);

  /// Throws InputError if there is no other domain.
  void require_sources() const;

  /// The pool is the sources' rows, end to end.
  std::size_t pool_size() const;

  std::string name;
  RowSet test;
  RowSet dev;
  RowSet train;
  RowSet labelled;  ///< Those, and any that came back from a selection.
  RowSet half_a;    ///< It has all that came back.
  RowSet half_b;
  std::vector<Source> sources;
};

}  // namespace domsweep::jobs
