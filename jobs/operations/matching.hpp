#pragma once

#include "domsweep/acquire/matching.hpp"
#include "jobs/operations/maps.hpp"
#include "jobs/operations/scoring.hpp"

/// The two kinds of distribution matching, which reorder another ranking.
namespace domsweep::jobs {

struct Rank;

/// IDMR, which matches the distribution of inputs.
struct MatchInputs {
  acquire::Bins bins(const Pool& pool, const Context& context) const;

  std::string binned_by;  ///< "domains", "lengths" or "clusters".
  double most_share = 0;  ///< Of a bin of lengths.
  Texts all;              ///< The labelled rows first, and the pool last.
  std::vector<std::size_t> labelled_domains;
  std::optional<std::vector<std::size_t>> source_domains;  ///< If not all but the target's.
  std::optional<Planned<Cluster>> clusters;
  Planned<Rank> inner;
};

/// ODMR, which matches the distribution of labels. A pool label is read only once its row is
/// picked, unless `predicted` is empty.
struct MatchLabels {
  acquire::Bins bins(const Pool& texts, const Context& context) const;

  config::Wrapper variant;
  LabelledRows reference;
  LabelledRows labelled;
  LabelledPool pool;
  std::size_t classes = 0;
  std::vector<Planned<Predict>> predicted;  ///< By source.
  Planned<Rank> inner;
};

}  // namespace domsweep::jobs
