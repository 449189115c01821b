#pragma once

#include "domsweep/data/readers.hpp"

namespace domsweep::data {

/// Throws InputError if the path does not exist.
void require_file(const fs::path& path, const config::Domain& domain);

/// The config's format, or else one guessed from the extension and contents. The file must exist.
std::string format_of(const fs::path& path, const config::Domain& domain);

bool has_known_ending(const fs::path& path);
bool is_aclimdb_review(const fs::path& path);

bool looks_like_class_folders(const fs::path& folder, const config::Domain& domain);
bool looks_like_conll(const fs::path& path, const config::Domain& domain);
bool looks_like_data_frame(const fs::path& path, const config::Domain& domain);
bool looks_like_fasttext(const fs::path& path, const config::Domain& domain);

/// In order, and relative to the folder.
std::vector<fs::path> texts_in_class_folders(const fs::path& folder);

std::vector<std::string> parquet_columns(const fs::path& path);

/// Each row as one JSON object, with whichever of `columns` the file has.
void read_parquet_as_json(const fs::path& path, const std::vector<std::string>& columns,
                          const std::function<void(std::string_view)>& sink);

using Reader = Layout(const fs::path& path, const config::Domain& domain, const RowSink& sink,
                      OtherColumns others);

Reader read_aclimdb;
Reader read_class_folders;
Reader read_conll;
Reader read_data_frame;
Reader read_delimited;
Reader read_excel;
Reader read_fasttext;
Reader read_json;
Reader read_parquet;

}  // namespace domsweep::data
