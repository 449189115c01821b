#include "jobs/outputs/kept_labels.hpp"

#include <algorithm>
#include <set>

#include "domsweep/core/log.hpp"

namespace domsweep::jobs {
namespace {

constexpr const char* labelled_folder = "labelled";
constexpr const char* offered_folder = "offered";

/// The domain of a job's results that was split, but for the rows that came back. After a start
/// from nothing, the first source's pool stands in.
std::optional<config::EarlierTarget> target_in(const store::Record& results, const std::string& job,
                                               const std::vector<const char*>& splits) {
  if (!results.contains(job + "/domains")) return std::nullopt;
  for (const std::string& domain :
       store::field<std::vector<std::string>>(results, (job + "/domains").c_str())) {
    const std::string group = fmt::format("{}/examples/{}/", job, store::escape_name(domain));
    if (!results.contains(group + splits.front())) continue;
    const auto numbers = [&](const char* name) -> const store::Integers& {
      return store::field<store::Integers>(results, (group + name).c_str());
    };
    const auto& files = store::field<std::vector<std::string>>(results, (group + "files").c_str());
    config::EarlierTarget target;
    std::set<std::string> used;
    for (const char* split : splits) {
      for (const std::int64_t row : numbers(split)) {
        target.ids.push_back(numbers("id").at(row));
        used.insert(files.at(numbers("file").at(row)));
      }
    }
    if (target.ids.empty()) continue;  // A source, whose splits are empty.
    target.files.assign(used.begin(), used.end());
    return target;
  }
  return std::nullopt;
}

std::vector<config::EarlierTarget> earlier_targets(const Output& output) {
  const store::Record results = output.published();
  std::vector<config::EarlierTarget> targets;
  for (const char* job : {"select", "train"}) {
    auto target = target_in(results, job, {"train", "dev", "test"});
    if (!target) target = target_in(results, job, {"pool"});
    if (target) targets.push_back(std::move(*target));
  }
  return targets;
}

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
