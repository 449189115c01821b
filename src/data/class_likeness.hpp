#pragma once

#include <span>
#include <unordered_map>

#include "domsweep/data/corpus.hpp"

namespace domsweep::data {

/// Rocchio's classifier: the cosine of a text's TF-IDF vector, over words and word pairs, with each
/// class's mean. It needs no model, and takes microseconds a row.
class ClassLikeness {
 public:
  using Rows = std::vector<const Row*>;

  /// The sample shows which words are common.
  ClassLikeness(std::span<const Rows> classes, const Rows& sample);

  /// A score per class. Scores compare across rows, but not across classes.
  std::vector<float> of(const Row& row) const;

 private:
  struct Term {
    float rows = 0;                                    ///< Document frequency in the sample.
    float rarity = 0;                                  ///< Inverse document frequency.
    std::vector<std::pair<std::size_t, float>> means;  ///< Its weight in each class that has it.
  };

  const Term& term(std::uint64_t hash) const;
  float length(std::span<const std::uint64_t> hashes) const;

  std::size_t classes_;
  std::unordered_map<std::uint64_t, Term> terms_;
  Term unseen_;
};

}  // namespace domsweep::data
