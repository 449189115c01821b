#include "jobs/outputs/kept_labels.hpp"

#include <algorithm>

#include "domsweep/core/log.hpp"
#include "jobs/outputs/folder_owner.hpp"

namespace domsweep::jobs {
namespace {

constexpr const char* labelled_folder = "labelled";
constexpr const char* offered_folder = "offered";

}  // namespace

void keep_labels(const Output& output, const fs::path& file, std::string_view contents) {
  const fs::path folder = output.folder() / labelled_folder;
  fs::create_directories(folder);
  std::size_t number = 1;
  for (const auto& entry : fs::directory_iterator(folder)) {
    if (!entry.is_regular_file() || entry.path().extension() != file.extension()) continue;
    if (MappedFile(entry).bytes() == contents) return;
    number += entry.path().filename().native().starts_with("selection-") ? 1 : 0;
  }
  // With the digest, two runs at once can pick one name only for the same labels.
  const fs::path kept =
      folder / fmt::format("selection-{:03}-{:.8}{}", number, digest_bytes(contents).hex(),
                           file.extension().string());
  write_atomically(kept, contents);
  log::info("Your {} is now {}, where later runs find it.", file.filename().string(),
            kept.string());
}

void keep_offer(const Output& output, std::string_view lines) {
  const fs::path file = output.folder() / offered_folder / (digest_bytes(lines).hex() + ".jsonl");
  fs::create_directories(file.parent_path());
  if (!fs::exists(file)) write_atomically(file, lines);
}

void add_labels_kept_in(const Output& output, config::Study& study) {
  config::Select& select = study.select;
  const fs::path& folder = select.output_folder = output.folder();
  for (const char* name : {selection_csv, selection_xlsx, selection_jsonl}) {
    if (!output.is_ours(folder / name)) select.kept.push_back(folder / name);
  }
  select.kept.push_back(folder / labelled_folder);
  select.has_labels_or_model =
      fs::exists(folder / "model") ||
      std::ranges::any_of(select.kept, [](const fs::path& path) { return fs::exists(path); });

  if (fs::is_directory(folder / offered_folder)) {
    for (const auto& entry : fs::directory_iterator(folder / offered_folder)) {
      if (entry.path().extension() == ".jsonl") select.offered.push_back(entry);
    }
  }
  if (output.is_ours(folder / selection_jsonl)) select.offered.push_back(folder / selection_jsonl);
  select.earlier_targets = earlier_targets(output);
}

}  // namespace domsweep::jobs
