#include "paths.hpp"

#include <fnmatch.h>

#include <algorithm>
#include <set>

#include "domsweep/core/error.hpp"
#include "formats.hpp"

namespace domsweep::data {
namespace {

using Paths = std::set<fs::path>;

/// A part of the path is a pattern only if nothing has that very name.
Paths match(const fs::path& pattern) {
  Paths found{fs::path()};
  for (const fs::path& part : pattern) {
    for (const fs::path& parent : std::exchange(found, {})) {
      if (fs::exists(parent / part)) {
        found.insert(parent / part);
      } else if (fs::is_directory(parent / ".")) {
        for (const auto& entry : fs::directory_iterator(parent / ".")) {
          const fs::path name = entry.path().filename();
          if (fnmatch(part.c_str(), name.c_str(), FNM_PERIOD) == 0) found.insert(parent / name);
        }
      }
    }
  }
  return found;
}

/// Such as the lock file of an open spreadsheet.
bool is_hidden(const fs::path& path) {
  const std::string name = path.filename();
  return name.starts_with('.') || name.starts_with("~$") || name == "__MACOSX";
}

Paths files_in(const fs::path& folder) {
  Paths files;
  for (fs::recursive_directory_iterator entry(folder), end; entry != end; ++entry) {
    if (is_hidden(*entry)) {
      entry.disable_recursion_pending();
    } else if (entry->is_regular_file()) {
      files.insert(*entry);
    }
  }
  return files;
}

void add_folder(const fs::path& folder, const config::Domain& domain, FoundFiles& found) {
  Paths files = files_in(folder);
  if (std::ranges::any_of(files, is_aclimdb_review)) return found.files.push_back(folder);
  if (domain.format.empty() && domain.task != config::image_task)
    found.passed_over += std::erase_if(files, std::not_fn(has_known_ending));
  if (files.empty()) {
    throw InputError(
        "{}: the folder has no CSV, TSV, JSON or Parquet file; give a pattern such as {}",
        folder.string(), (folder / "*.txt").string());
  }
  found.files.insert(found.files.end(), files.begin(), files.end());
}

}  // namespace

FoundFiles find_files(const config::Domain& domain) {
  FoundFiles found;
  for (const fs::path& given : domain.paths) {
    const Paths matches = match(given);
    if (matches.empty()) found.files.push_back(given);  // Its reader says that it is missing.
    for (const fs::path& path : matches) {
      if (fs::is_directory(path)) {
        add_folder(path, domain, found);
      } else if (path == given || !is_hidden(path)) {
        found.files.push_back(path);
      }
    }
  }
  Paths seen;
  std::erase_if(found.files, [&](const fs::path& file) {
    return !seen.insert(fs::weakly_canonical(file)).second;
  });
  return found;
}

}  // namespace domsweep::data
