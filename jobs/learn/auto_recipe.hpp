#pragma once

#include "domsweep/train/fine_tune.hpp"
#include "jobs/learn/int8.hpp"
#include "jobs/learn/predictor.hpp"
#include "jobs/learn/probe.hpp"

namespace domsweep::jobs {

/// For few labels. The head starts as a linear probe, so that the first steps refine what the
/// encoder knows, where a random head would distort it. At the end it is fitted again, since a few
/// batches give rare classes too little.
struct AutoRecipe {
  /// How much further from calibrated a fine-tuned model's logits are than its probe's. These are
  /// the usual ratios on the development sets of tests/bench/quality.py.
  double overconfidence() const { return unlabelled ? 1.85 : 1.4; }

  /// Goes on from wherever the predictor was stopped. Its model must have a linear head.
  void fit(Predictor& predictor, train::Examples examples, train::Schedule schedule,
           std::size_t seed) const;

  LabelledRows class_names;  ///< As one more example of each class. May be empty.
  double balance = 0;        ///< As for `class_weights`.
  std::size_t least_steps = 0;
  int version = 1;
  std::optional<Texts> unlabelled;  ///< For the last head to self-train on.
  std::optional<Int8> int8;         ///< For those rows alone.
};

/// What the head reads, wherever the examples have a target.
LabelledVectors head_inputs(const Predictor& predictor, const train::Examples& examples);

/// A row for each class, with its name in words as its text. Empty unless all names say something.
std::vector<data::Row> name_classes(std::span<const std::string> labels,
                                    const config::TaskKind& task);

}  // namespace domsweep::jobs
