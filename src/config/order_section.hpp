#pragma once

#include "job_sections.hpp"

namespace domsweep::config {

/// The study must have its task and folder.
Order read_order(Section& root, const Names& domains, const Study& study,
                 const Catalog::Task& catalog, Use use);

}  // namespace domsweep::config
