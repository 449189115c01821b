#pragma once

#include "jobs/outputs/output.hpp"
#include "jobs/planning/materials.hpp"

namespace domsweep::jobs {

/// The task model with these weights, and its tokenizer, as transformers saves them.
Files model_folder(const Materials& materials, std::span<const float> weights, double temperature);

}  // namespace domsweep::jobs
