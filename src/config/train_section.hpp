#pragma once

#include "defaults.hpp"
#include "section.hpp"

namespace domsweep::config {

/// As written, whether or not the task and the model have that recipe.
bool asks_for_auto(Section& root, Use use);

/// It comes before the rest, since it decides defaults. Where auto has nothing to add, it is plain.
Recipe read_recipe(Section& root, const TaskKind& task, Use use);

/// The study must have its recipe and its model.
Train read_train(Section& root, const Study& study, const Defaults& usual, Use use);

/// From [inference].
bool reads_int8(Section& root, const Train& train, Use use);

}  // namespace domsweep::config
