#include "returned_files.hpp"

#include <algorithm>
#include <functional>

#include "domsweep/core/error.hpp"
#include "formats.hpp"
#include "paths.hpp"
#include "text_file.hpp"

namespace domsweep::data {
namespace {

bool is_utf8(const fs::path& file) {
  try {
    for (TextFile lines(file, text::Decoder()); lines.next_line();) {
    }
    return true;
  } catch (const InputError&) {
    return false;
  }
}

/// select.labelled's keys cover the files of all rounds and labellers, so its encoding and format
/// apply only to files that need them.
config::Domain settings_for(const fs::path& file, config::Domain settings) {
  settings.paths = {file};
  if (settings.encoding != "utf-8" && is_utf8(file)) settings.encoding = "utf-8";
  if (file.filename().native().starts_with("selection") && has_known_ending(file))
    settings.format.clear();
  return settings;
}

/// A link that leads nowhere is an error, since there may be labels behind it.
std::set<fs::path> files_kept_at(const fs::path& path) {
  std::set<fs::path> files = fs::is_directory(path) ? files_in(path) : std::set<fs::path>();
  if (fs::is_regular_file(path)) files.insert(path);
  const auto refuse_if_broken = [](const fs::path& link) {
    if (!fs::is_symlink(link) || fs::exists(link)) return;
    throw InputError("{} links to {}, which is missing; fix the link, or delete it", link.string(),
                     fs::read_symlink(link).string());
  };
  refuse_if_broken(path);
  if (!fs::is_directory(path)) return files;
  for (const auto& entry : fs::recursive_directory_iterator(path)) {
    if (has_known_ending(entry) && !entry.path().filename().native().starts_with('.'))
      refuse_if_broken(entry);
  }
  return files;
}

Domain read_each_file(const config::Study& study, std::span<const std::string> known,
                      SelectedTexts& texts) {
  const config::Domain& settings = study.select.labelled;
  const Returning returning{known, std::bind_front(&SelectedTexts::settle, &texts)};
  Domain returned{.name = settings.name, .key = settings.key()};
  std::set<fs::path> seen;
  const auto read = [&](const fs::path& file) {
    if (seen.insert(fs::weakly_canonical(file)).second)
      read_returned_file(settings_for(file, settings), study, returning, returned);
  };
  // Each is listed only when its turn comes. Another run may be filing the selection away, and a
  // selection that is found blank is then in labelled/ already.
  for (const fs::path& path : study.select.kept) {
    for (const fs::path& file : files_kept_at(path)) {
      if (has_known_ending(file) || !settings.format.empty()) {
        read(file);
      } else {
        returned.tally.files_not_read.push_back(file);
      }
    }
  }
  const FoundFiles named = find_files(settings);
  returned.tally.files_passed_over += named.passed_over;
  std::ranges::for_each(named.files, read);
  return returned;
}

}  // namespace

Domain read_returned(const config::Study& study, std::span<const std::string> known,
                     SelectedTexts& texts) {
  Domain returned = read_each_file(study, known, texts);
  if (texts.has_changed_rows()) {
    texts.find_originals();
    returned = read_each_file(study, known, texts);
  }
  if (!study.select.labelled.paths.empty() && returned.rows.empty() && returned.tally.tied == 0)
    refuse_unusable(study.select.labelled, returned.tally);
  return returned;
}

}  // namespace domsweep::data
