#pragma once

#include "jobs/run.hpp"

namespace domsweep::jobs {

/// The config of a saved model, with the one domain "input". Throws InputError.
config::Study load_for_prediction(const std::string& model, const fs::path& input,
                                  std::vector<std::string> overrides);

/// Collective. Writes each row of that domain with its prediction, as CSV or JSON lines.
void predict(const Site& site, const config::Study& study, const fs::path& output);

}  // namespace domsweep::jobs
