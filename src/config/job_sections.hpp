#pragma once

#include "domsweep/config/study.hpp"
#include "section.hpp"

namespace domsweep::config {

using Names = std::vector<std::string>;

std::size_t index_of(const std::string& name, const Names& domains);

/// As sorted indices.
std::vector<std::size_t> read_domain_list(Section& section, const std::string& key,
                                          const Names& domains, const Names& fallback);

/// Parsed and checked, in order of name.
Methods read_methods(const Section& section, const std::string& key, const Names& names,
                     const Names& known, bool may_match_labels = false);

Grid read_grid(Section& root, const Names& domains, const Catalog::Task& catalog,
               const std::filesystem::path& folder);
Search read_search(Section& root, const Names& domains);
std::map<std::string, double> read_shares(Section& root, const Names& domains);
Published read_published(Section& root);

}  // namespace domsweep::config
