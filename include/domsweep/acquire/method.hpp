#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "domsweep/core/error.hpp"

namespace domsweep::acquire {

/// A view of each row's numbers, so that a pool's embeddings are never copied.
using Rows = std::vector<std::span<const float>>;

/// All that a method may see, which includes no label of the pool. Only what the method's `Needs`
/// ask for is filled in.
struct Evidence {
  std::vector<std::size_t> source_sizes;  ///< The pool is the sources' rows, end to end.
  std::uint64_t seed = 0;
  int threads = 1;

  Rows uncertainty;   ///< Under M_A: confidence, entropy and energy.
  Rows disagreement;  ///< Among M_A's dropout passes: the variation ratio and the mean entropy.

  Rows pool_embeddings;
  Rows target_embeddings;  ///< Of the training set: half A, then half B.
  std::size_t half_b_size = 0;
  std::vector<bool> half_b_errors;  ///< Of M_half.

  // Percentages, on the target's dev set.
  std::vector<double> child_scores;  ///< By source.
  double own_score = 0;              ///< Of M_A.
  std::size_t dev_size = 0;

  std::size_t pool_size() const;
};

enum class Embedding : unsigned char {
  none,
  whole,  ///< The sentence encoder's, of a text or of a question with its passage.
  question,
  passage,
  task,  ///< M_half's first token.
};

struct Needs {
  bool uncertainty = false;
  bool disagreement = false;
  Embedding embedding = Embedding::none;
  bool half_b_errors = false;
  bool child_scores = false;
};

/// The method has no answer for this evidence. That is a result, and no failure.
class Undefined : public Error {
 public:
  using Error::Error;
};

/// One of each for every row of the pool.
struct Scores {
  std::vector<float> main;
  std::vector<float> on_ties;  ///< May be empty. It is sorted in the same direction.
};

enum class First : unsigned char { lowest, highest };

struct Method {
  std::string name;
  std::string family;  ///< Of methods that rank alike.
  Scores (*score)(const Evidence&);
  First first = First::highest;
  Needs needs;
  std::string only_for;  ///< One task, or empty for all.
  int version = 1;       ///< Raise it when the scores change, so that no stored ranking is reused.
};

inline constexpr const char* random_method = "random";

const std::vector<Method>& methods();
const Method& method_named(std::string_view name);

/// The whole pool, best first.
struct Ranking {
  std::vector<std::int64_t> rows;
  std::vector<float> scores;
  std::vector<std::int64_t> places;  ///< From 0. Rows that tie share that of the first.
};

/// Ties break by a seeded shuffle, never by the pool's order.
Ranking rank(const Method& method, const Evidence& evidence);

}  // namespace domsweep::acquire
