#pragma once

#include <map>
#include <string>
#include <vector>

#include "domsweep/core/files.hpp"

namespace domsweep::cli {

/// The options of `select` and `train`, which stand for keys of a config.
struct Shorthand {
  fs::path target;
  fs::path test;
  std::vector<fs::path> sources;
  std::vector<fs::path> labelled;
  std::map<std::string, std::string> values;  ///< By key. Empty if not given.

  /// As "section.key=VALUE". Beside a config, whose paths start from its folder, paths are
  /// absolute.
  std::vector<std::string> as_overrides(bool beside_config) const;
};

/// "books" for data/books.csv.gz, data/books/ and data/books/*.csv.
std::string domain_name(const fs::path& path);

}  // namespace domsweep::cli
