#pragma once

#include <span>
#include <vector>

#include "domsweep/core/tokens.hpp"

namespace domsweep::train {

/// Consecutive sequences.
struct Slice {
  std::size_t first = 0;
  std::size_t count = 0;

  template <class T>
  std::span<T> of(std::span<T> all) const {
    return all.subspan(first, count);
  }
};

/// Slices with about as many tokens each. Some may be empty.
std::vector<Slice> cut_by_tokens(std::span<const Tokens> sequences, std::size_t parts);

/// Decides which sequences go through the model together.
class PassPlanner {
 public:
  explicit PassPlanner(std::size_t tokens_per_pass) : limit_(tokens_per_pass) {}

  /// The fewest passes of about equal size and about the limit at most.
  std::vector<Slice> plan(std::span<const Tokens> sequences) const;

  /// Lowers the limit after this pass ran out of memory. Throws if it was a single sequence.
  void shrink_below(std::span<const Tokens> pass);

 private:
  std::size_t limit_;
};

}  // namespace domsweep::train
