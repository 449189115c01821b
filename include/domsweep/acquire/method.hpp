#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "domsweep/core/error.hpp"
#include "domsweep/core/matrix.hpp"

namespace domsweep::acquire {

/// All that a method may see, which includes no label of the pool. Only what the method's `Needs`
/// ask for is filled in.
struct Evidence {
  std::size_t pool_size = 0;
  std::uint64_t seed = 0;
  int threads = 1;

  Matrix pool_logits;  ///< From the model trained on the target's training set.

  Matrix pool_embeddings;
  Matrix target_embeddings;  ///< Of the training set: half A, then half B.

  std::vector<bool> half_b_errors;  ///< Of the model trained on half A.
};

struct Needs {
  bool logits = false;
  bool embeddings = false;
  bool half_b_errors = false;
};

/// The method has no answer for this evidence. That is a result, and no failure.
class Undefined : public Error {
 public:
  using Error::Error;
};

enum class First : unsigned char { lowest, highest };

struct Method {
  std::string name;
  std::vector<float> (*score)(const Evidence&);  ///< One for each row of the pool.
  First first = First::highest;
  Needs needs;
  int version = 1;  ///< Raise it when the scores change, so that no stored ranking is reused.
};

const std::vector<Method>& methods();
const Method& method_named(std::string_view name);

/// The whole pool, best first.
struct Ranking {
  std::vector<std::int64_t> rows;
  std::vector<float> scores;
};

/// Ties break by a seeded shuffle, never by the pool's order.
Ranking rank(const Method& method, const Evidence& evidence);

}  // namespace domsweep::acquire
