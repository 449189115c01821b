#pragma once

#include "domsweep/config/study.hpp"
#include "section.hpp"

namespace domsweep::config {

/// Paths are taken from `folder`.
Domain read_domain(Section& domains, const std::string& name, const std::filesystem::path& folder,
                   bool of_questions, const Catalog& catalog);

}  // namespace domsweep::config
