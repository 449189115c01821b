#pragma once

#include <span>
#include <vector>

#include "domsweep/data/corpus.hpp"

namespace domsweep::jobs {

struct RowRef {
  std::size_t domain = 0;
  data::RowIndex row = 0;

  const data::Row& in(const data::Corpus& corpus) const { return corpus.domains[domain].rows[row]; }
};

/// Some rows of one domain, and any acquired since. Its digests stand for them in the keys of
/// tasks.
struct RowSet {
  RowSet(const data::Corpus& corpus, std::size_t domain_index, std::vector<data::RowIndex> indices,
         std::vector<RowRef> others = {});

  std::size_t size() const { return rows.size() + acquired.size(); }
  std::vector<RowRef> refs() const;
  RowSet with(const data::Corpus& corpus, std::span<const RowRef> more) const;

  std::size_t domain;
  std::vector<data::RowIndex> rows;
  std::vector<RowRef> acquired;

  Digest texts;
  Digest texts_and_labels;
};

inline constexpr std::size_t shard_rows = 4096;

/// Pools are scored and embedded in shards, which spread over the ranks. A shard is cut from the
/// domain's whole pool, so all targets share its embeddings.
std::vector<RowSet> pool_shards(const data::Corpus& corpus, std::size_t domain);

/// A row of a target's pool.
struct Pick {
  std::size_t source = 0;
  std::size_t position = 0;
};

/// What one domain offers a target.
struct Source {
  std::vector<data::RowIndex> pool_positions;  ///< Of `rows`, within that domain's whole pool.
  RowSet rows;
};

struct Target {
  /// Throws InputError if the domain has too few rows.
  static Target of(const data::Corpus& corpus, const config::Study& study, std::size_t domain);

  /// Once these rows of its pool are labelled.
  Target after(const data::Corpus& corpus, std::span<const Pick> picked) const;

  /// Throws InputError if there is no other domain.
  void require_sources() const;

  /// The pool is the sources' rows, end to end.
  std::size_t pool_size() const;
  std::vector<Pick> picks() const;
  std::vector<RowRef> pool() const;
  Digest pool_digest() const;  ///< With the labels.

  RowRef row_at(const Pick& pick) const {
    const RowSet& set = sources[pick.source].rows;
    return {set.domain, set.rows[pick.position]};
  }

  std::string name;
  RowSet test;
  RowSet dev;
  RowSet train;
  RowSet labelled;  ///< Those, and any that came back from a selection.
  RowSet half_a;    ///< It has all that came back.
  RowSet half_b;
  RowSet model_selection;  ///< Empty but in an order.
  std::vector<Source> sources;
};

}  // namespace domsweep::jobs
