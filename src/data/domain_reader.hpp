#pragma once

#include <unordered_map>

#include "domsweep/data/corpus.hpp"

namespace domsweep::data {

using Originals = std::unordered_map<std::string, const Row*>;  ///< By code.

/// The usable rows of the domain's files, and what became of the others. A selection's target and
/// the labels that come back have all their rows, as they come. Of other domains, rows that neither
/// the splits nor the pool can take may be counted as unused and let go.
///
/// A row whose id is among the `originals` gets that one's text, whatever a spreadsheet made of its
/// own.
Domain read_domain(const config::Domain& settings, const config::Study& study,
                   const Originals& originals = {});

}  // namespace domsweep::data
