#pragma once

#include <map>
#include <vector>

#include "domsweep/data/corpus.hpp"

namespace domsweep::data {

bool have_same_label(const Row& one, const Row& other);

/// Annotators' votes on one file's texts. Ground truth wins, or else the majority.
class Ballots {
 public:
  struct Outcome {
    std::vector<Row> kept;
    std::vector<Row> outvoted;
    std::vector<Row> tied;  ///< All the rows of a text that has no winner.
  };

  void add(Row row, Vote vote) { ballots_.push_back({std::move(row), vote}); }

  /// Each part is in the file's order.
  Outcome count() &&;

 private:
  struct Ballot {
    Row row;
    Vote vote;
  };

  std::vector<Ballot> ballots_;
};

}  // namespace domsweep::data
