#pragma once

#include "domsweep/config/study.hpp"
#include "section.hpp"

namespace domsweep::config {

/// Paths are taken from `folder`.
Domain read_domain(Section& domains, const std::string& name, const std::filesystem::path& folder,
                   const TaskKind& task, const Catalog& catalog, Labels labels = Labels::required);

/// Hands [columns] to each of the study's domains.
void read_common_columns(Section& root, Study& study);

}  // namespace domsweep::config
