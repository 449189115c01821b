#pragma once

#include "domsweep/acquire/matching.hpp"
#include "jobs/tasks/evidence.hpp"

namespace domsweep::jobs {

/// How IDMR or ODMR comes by its bins.
struct Matching {
  Digest settings;
  std::vector<sweep::TaskId> inputs;
  std::function<acquire::Bins(sweep::Inputs)> bins;
};

Matching plan_matching(sweep::TaskGraph& graph, const Materials& materials, const Target& target,
                       const RankingRequest& request);

std::vector<std::size_t> lengths_of(const Rows& rows);

/// Over all the inputs that a method can see.
acquire::LengthBins length_bins(const Materials& materials, const Target& target);

}  // namespace domsweep::jobs
