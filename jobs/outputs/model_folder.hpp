#pragma once

#include "jobs/inputs/materials.hpp"
#include "jobs/outputs/output.hpp"

namespace domsweep::jobs {

/// The task model with these weights, and its tokenizer, as transformers saves them.
Files model_folder(const Materials& materials, std::span<const float> weights);

}  // namespace domsweep::jobs
