#pragma once

#include "selected_texts.hpp"

namespace domsweep::data {

/// Adds the rows that came back to the target's, once each, in an order that depends on neither the
/// files nor the rounds that they came in. `own_rows` are all the target's, the unused ones too.
/// Throws InputError, naming both places, for a text with two labels.
void join_target(Domain& returned, const SelectedTexts& texts, std::span<const Row> own_rows,
                 Domain& target);

}  // namespace domsweep::data
