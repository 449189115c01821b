#pragma once

#include "job_sections.hpp"

namespace domsweep::config {

Select read_select(Section& root, const Names& domains, const Study& study, const Catalog& catalog);

/// The keys whose defaults depend on the split, the model and the training, which the study must
/// have.
void read_select_training(Section& root, Study& study, const Catalog::Task& catalog, Use use,
                          bool has_usual_model);

}  // namespace domsweep::config
