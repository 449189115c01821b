#pragma once

#include "domsweep/config/study.hpp"
#include "section.hpp"

namespace domsweep::config {

using Names = std::vector<std::string>;

Grid read_grid(Section& root, const Names& domains, const Catalog::Task& catalog);
Search read_search(Section& root, const Names& domains);
/// The study must have its task, use and folder.
Select read_select(Section& root, const Names& domains, const Study& study, const Catalog& catalog);
std::map<std::string, double> read_shares(Section& root, const Names& domains);
Published read_published(Section& root);

}  // namespace domsweep::config
