#pragma once

#include "domsweep/data/readers.hpp"

namespace domsweep::data {

void read_json(const fs::path& path, const config::Domain& domain, const RowSink& sink);
void read_delimited(const fs::path& path, const config::Domain& domain, const RowSink& sink);
void read_parquet(const fs::path& path, const config::Domain& domain, const RowSink& sink);
void read_aclimdb(const fs::path& path, const config::Domain& domain, const RowSink& sink);

}  // namespace domsweep::data
