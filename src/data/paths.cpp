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

bool is_output_folder(const fs::path& path) {
  std::error_code ignored;  // An unreadable folder is not one of ours.
  return fs::is_directory(path / "logs" / "published", ignored) ||
         (fs::is_directory(path / "store", ignored) && fs::exists(path / "results.h5", ignored));
}

[[noreturn]] void refuse_folder(const fs::path& folder, const Paths& files,
                                const config::Domain& domain) {
  if (files.empty()) throw InputError("{}: the folder is empty", folder.string());
  const std::vector<fs::path> texts = texts_in_class_folders(folder);
  const fs::path example =
      texts.empty() ? files.rbegin()->lexically_relative(folder) : texts.back();
  fs::path pattern = folder;
  for (auto part = ++example.begin(); part != example.end(); ++part) pattern /= "*";
  pattern /= "*" + example.extension().string();
  throw InputError(
      "{}: the folder has no CSV, TSV, Excel, JSON or Parquet file. If its files hold a row a "
      "line, give a pattern such as {}{}",
      folder.string(), pattern.string(),
      texts.empty()
          ? ""
          : fmt::format("; if each is one text, set {}.format = \"folders\"", domain.key()));
}

void add_folder(const fs::path& folder, const config::Domain& domain, FoundFiles& found) {
  Paths files = files_in(folder);
  if (std::ranges::any_of(files, is_aclimdb_review)) return found.files.push_back(folder);
  const bool by_endings = domain.format.empty() && !domain.task.of_images();
  const bool has_none = by_endings ? std::ranges::none_of(files, has_known_ending) : files.empty();
  if (domain.format == "folders" || (has_none && looks_like_class_folders(folder, domain))) {
    found.passed_over += files.size() - texts_in_class_folders(folder).size();
    return found.files.push_back(folder);
  }
  if (has_none) refuse_folder(folder, files, domain);
  if (by_endings) found.passed_over += std::erase_if(files, std::not_fn(has_known_ending));
  found.files.insert(found.files.end(), files.begin(), files.end());
}

}  // namespace

Paths files_in(const fs::path& folder) {
  Paths files;
  for (fs::recursive_directory_iterator entry(folder), end; entry != end; ++entry) {
    if (is_hidden(*entry) || is_output_folder(*entry)) {
      entry.disable_recursion_pending();
    } else if (entry->is_regular_file()) {
      files.insert(*entry);
    }
  }
  return files;
}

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
