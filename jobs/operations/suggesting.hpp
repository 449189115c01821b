#pragma once

#include "jobs/operations/ranking.hpp"

namespace domsweep::jobs {

/// A model's predictions for the first rows of a ranking.
struct Suggest {
  struct Result : Stored {
    using Stored::Stored;
    std::vector<Predictions> by_row() const;
  };

  static sweep::TaskKind kind() { return {.name = "suggestions", .version = 1, .shared = true}; }
  store::Record run(Context& context) const;

  Planned<FineTune> model;
  Planned<Rank> ranking;
  std::size_t budget = 0;
  std::optional<Int8> int8;
};

}  // namespace domsweep::jobs
