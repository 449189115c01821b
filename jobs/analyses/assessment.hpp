#pragma once

#include "jobs/outputs/reduction.hpp"
#include "jobs/planning/materials.hpp"

/// How good one trained model is.
namespace domsweep::jobs {

/// Predictions for rows that the model was not trained on.
struct HeldOut {
  enum class Basis : unsigned char { test, dev, cross_validation };

  Basis basis = Basis::test;
  RowList rows;
  store::Integers predictions;
};

/// Adds findings and the table "estimate"; if each row has one class, also "classes" and
/// "confusions".
void assess_model(const Materials& materials, const HeldOut& held_out, Reduction& reduction);

/// Adds "doubtful_labels", from cross-validated logits for the target's labelled rows.
void list_doubtful_labels(const Materials& materials, Matrix logits, double temperature,
                          Reduction& reduction);

}  // namespace domsweep::jobs
