#include "jobs/outputs/output.hpp"

#include "jobs/outputs/mixture_or_method.hpp"
#include "jobs/outputs/versions.hpp"

namespace domsweep::jobs {
namespace {

constexpr const char* results_name = "results";
constexpr const char* weights_field = "weights";
constexpr std::array published_endings{".csv", ".pdf", ".tex"};

std::string part_name(const std::string& job) { return "results-" + job; }

/// An empty file, named by a digest, which marks these contents as written by us. Contents without
/// one are the user's.
fs::path receipt_for(const fs::path& folder, std::string_view contents) {
  return folder / "logs" / "published" / digest_bytes(contents).hex();
}

Files as_csv_files(const std::map<std::string, Table>& tables) {
  Files files;
  for (const auto& [name, table] : tables) {
    if (!table.rows().empty()) files[name + ".csv"] = table.to_csv();
  }
  return files;
}

std::map<std::string, Table> joint_tables(const store::Record& results) {
  return {{"mixture_or_method", mixture_or_method(results)}};
}

void add_tables(const std::map<std::string, Table>& tables, store::Record& record) {
  for (const auto& [name, table] : tables) {
    if (!table.rows().empty()) table.add_to(record, name);
  }
}

}  // namespace

store::Record to_part(const config::Study& study, const Reduction& reduction) {
  store::Record part = reduction.details;
  reduction.rows.add_to(part, "scores");
  add_tables(reduction.tables, part);
  if (reduction.weights) part[weights_field] = *reduction.weights;
  part.insert({{"findings", reduction.findings},
               {"caveats", reduction.caveats},
               {"metric", study.metric},
               {"published_in", study.published.source},
               {"published_notes", study.published.notes},
               {"config", study.resolved}});
  for (const auto& [name, version] : versions()) part["versions/" + name] = version;
  return part;
}

void Output::require() const {
  if (!exists())
    throw InputError("{} is no job's output folder: it has no store/", folder_.string());
}

void Output::prepare() const {
  try {
    for (const fs::path& folder :
         {folder_, folder_ / "store", folder_ / "logs", folder_ / "logs" / "published"}) {
      fs::create_directories(folder);
      remove_abandoned_files(folder);
      const AtomicFile never_committed(folder / "probe");
    }
  } catch (const std::runtime_error& error) {
    throw InputError("cannot use {} as --out: {}", folder_.string(), error.what());
  }
  store::Store(folder_).has(results_name);  // Throws if its format is newer.
}

std::string Output::publish(const std::string& job, const config::Study& study,
                            const Reduction& reduction) const {
  if (!reduction.deliver) write_file(csv_file(job).filename(), reduction.rows.to_csv());
  std::string where =
      reduction.deliver ? reduction.deliver(*this) : "Every row is in " + csv_file(job).string();
  write_folder(fs::path("analysis") / job, as_csv_files(reduction.tables));
  const store::Record last =
      reduction.weights ? store_.find(part_name(job)).value_or(store::Record()) : store::Record();
  store_.write(part_name(job), to_part(study, reduction));
  if (last.contains(weights_field)) {
    for (const std::string& name : store::field<std::vector<std::string>>(last, weights_field)) {
      if (std::ranges::count(*reduction.weights, name) == 0) store_.remove(name);
    }
  }
  until_settled([&] {
    const store::Record results = gather();
    store::Store(folder_).write(results_name, results);
    write_folder("analysis", as_csv_files(joint_tables(results)));
  });
  return where;
}

store::Record Output::gather(Parts newer) const {
  store::Record results{{"format_version", std::int64_t{store::format_version}}};
  for (const std::string& job : job_names()) {
    if (!newer.contains(job)) newer[job] = store_.find(part_name(job)).value_or(store::Record());
    for (auto& [name, value] : newer[job])
      results[fmt::format("{}/{}", job, name)] = std::move(value);
  }
  add_tables(joint_tables(results), results);
  return results;
}

store::Record Output::published() const {
  const std::optional<store::Record> results = store::Store(folder_).find(results_name);
  return results ? *results : gather();
}

std::vector<std::string> Output::weights_in_use() const {
  std::vector<std::string> names;
  for (const std::string& job : job_names()) {
    const auto part = store_.find(part_name(job));
    if (!part || !part->contains(weights_field)) continue;
    std::ranges::copy(store::field<std::vector<std::string>>(*part, weights_field),
                      std::back_inserter(names));
  }
  return names;
}

void Output::until_settled(const std::function<void()>& write) const {
  const auto fingerprint = [&] {
    Hasher hasher;
    for (const std::string& job : job_names()) {
      const fs::path file = store_.path_of(part_name(job));
      if (fs::is_regular_file(file)) hasher.add(digest_bytes(MappedFile(file).bytes()));
    }
    return hasher.digest();
  };
  for (Digest seen; seen != fingerprint();) {
    seen = fingerprint();
    write();
  }
}

bool Output::is_ours(const fs::path& file) const {
  return fs::is_regular_file(file) && fs::exists(receipt_for(folder_, MappedFile(file).bytes()));
}

void Output::vouch_for(std::string_view contents) const {
  if (!fs::exists(receipt_for(folder_, contents)))
    write_atomically(receipt_for(folder_, contents), "");
}

void Output::write_file(const fs::path& name, std::string_view contents) const {
  const fs::path file = folder_ / name;
  vouch_for(contents);
  if (fs::is_regular_file(file) && MappedFile(file).bytes() == contents) return;
  if (fs::exists(file) && !is_ours(file)) set_aside(file);
  fs::create_directories(file.parent_path());
  write_atomically(file, contents);
}

void Output::replace_file(const fs::path& name, const std::optional<std::string>& contents,
                          const Keeper& keep) const {
  const fs::path file = folder_ / name;
  if (contents) vouch_for(*contents);
  if (fs::is_regular_file(file) && read_file(file) == contents) return;
  // A symlink to an unedited selection is written through, since labellers open its target. Any
  // other link points to a user's file, so the link itself is replaced.
  const fs::path place = is_ours(file) ? fs::canonical(file) : file;

  // Slow work comes before the last read of the file, since someone may save it at any time.
  AtomicFile replacement(place);
  replacement.append(contents.value_or(""));
  replacement.sync();
  for (std::optional<std::string> kept; fs::is_regular_file(file);) {
    std::string found = read_file(file);
    if (found == kept || fs::exists(receipt_for(folder_, found))) break;
    keep(file, kept.emplace(std::move(found)));
  }
  contents ? replacement.commit() : static_cast<void>(fs::remove(file));
}

void Output::write_folder(const fs::path& name, const Files& files) const {
  for (const auto& [file, contents] : files) write_file(name / file, contents);
  if (!fs::is_directory(folder_ / name)) return;
  for (const auto& entry : fs::directory_iterator(folder_ / name)) {
    const fs::path& file = entry.path();
    const bool is_published_kind = std::ranges::count(published_endings, file.extension()) > 0;
    if (is_published_kind && !files.contains(file.filename()) && is_ours(file)) fs::remove(file);
  }
}

}  // namespace domsweep::jobs
