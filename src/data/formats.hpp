#pragma once

#include "domsweep/data/readers.hpp"

namespace domsweep::data {

/// Throws InputError if there is none.
void require_file(const fs::path& path, const config::Domain& domain);

/// The domain's own, or else by the path's ending. It requires the file.
std::string format_of(const fs::path& path, const config::Domain& domain);

bool has_known_ending(const fs::path& path);
bool is_aclimdb_review(const fs::path& path);

bool looks_like_conll(const fs::path& path, const config::Domain& domain);

std::vector<std::string> parquet_columns(const fs::path& path);

/// Each row as one JSON object, of those of these columns that the file has.
void read_parquet_as_json(const fs::path& path, const std::vector<std::string>& columns,
                          const std::function<void(std::string_view)>& sink);

void read_json(const fs::path& path, const config::Domain& domain, const RowSink& sink);
void read_delimited(const fs::path& path, const config::Domain& domain, const RowSink& sink);
void read_parquet(const fs::path& path, const config::Domain& domain, const RowSink& sink);
void read_conll(const fs::path& path, const config::Domain& domain, const RowSink& sink);
void read_aclimdb(const fs::path& path, const config::Domain& domain, const RowSink& sink);

}  // namespace domsweep::data
