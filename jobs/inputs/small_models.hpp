#pragma once

#include "domsweep/data/corpus.hpp"
#include "jobs/inputs/models.hpp"

namespace domsweep::jobs {

/// Of the paper's models for BALD.
inline constexpr double mc_dropout = 0.5;

/// The study's model, or any that it transfers an order to.
bool uses_small_model(const config::Study& study);

/// Gives a small task model its words or its size of image. Throws InputError.
Models fit_to_data(Models models, const config::Study& study, const data::Corpus& corpus);

}  // namespace domsweep::jobs
