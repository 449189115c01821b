#pragma once

#include <unordered_map>

#include "domsweep/data/corpus.hpp"

namespace domsweep::data {

using Originals = std::unordered_map<std::string, const Row*>;  ///< By code.

/// All usable rows of the domain's files, as they come, and what became of the others. A row whose
/// id is among the `originals` gets that one's text, whatever a spreadsheet made of its own.
Domain read_domain(const config::Domain& settings, const config::Study& study,
                   const Originals& originals = {});

}  // namespace domsweep::data
