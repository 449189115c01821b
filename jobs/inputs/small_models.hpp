#pragma once

#include "domsweep/data/corpus.hpp"
#include "jobs/inputs/models.hpp"

namespace domsweep::jobs {

/// The dropout rate of the paper's models for BALD.
inline constexpr double mc_dropout = 0.5;

/// Whether the study's model, or any that it transfers an order to, is a small built-in one.
bool uses_small_model(const config::Study& study);

/// Sets a small task model's vocabulary or image size from the data. Throws InputError.
Models fit_to_data(Models models, const config::Study& study, const data::Corpus& corpus);

}  // namespace domsweep::jobs
