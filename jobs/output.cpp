#include "jobs/output.hpp"

#include "jobs/versions.hpp"

namespace domsweep::jobs {
namespace {

constexpr const char* results_name = "results";

std::string part_name(const std::string& job) { return "results-" + job; }

/// An empty file that vouches for a CSV file's contents as ours. Any others are a user's.
fs::path receipt_for(const fs::path& folder, std::string_view csv) {
  return folder / "store" / "published" / digest_bytes(csv).hex();
}

void add_examples(const data::Domain& domain, store::Record& record) {
  store::Integers ids;
  store::Integers files;
  store::Integers lines;
  for (const data::Row& row : domain.rows) {
    ids.push_back(row.id());
    files.push_back(row.file);
    lines.push_back(static_cast<std::int64_t>(row.line));
  }
  const std::string group = "examples/" + store::escape_name(domain.name);
  record.insert({{group + "/id", ids},
                 {group + "/file", files},
                 {group + "/line", lines},
                 {group + "/files", domain.files}});
  const auto add_split = [&](const char* name, const std::vector<data::RowIndex>& rows) {
    record[group + "/" + name] = store::Integers(rows.begin(), rows.end());
  };
  add_split("pool", domain.pool);
  if (!domain.as_target) return;
  add_split("train", domain.as_target->train);
  add_split("dev", domain.as_target->dev);
  add_split("test", domain.as_target->test);
}

}  // namespace

std::vector<std::string> job_names() {
  std::vector<std::string> names;
  for (const Job* job : all_jobs()) names.push_back(job->name);
  names.emplace_back(scaling_name);
  return names;
}

store::Record describe_corpus(const data::Corpus& corpus) {
  store::Record record{{"labels", corpus.labels}};
  std::vector<std::string> domains;
  for (const data::Domain& domain : corpus.domains) {
    domains.push_back(domain.name);
    add_examples(domain, record);
  }
  record["domains"] = domains;
  return record;
}

void Output::prepare() const {
  try {
    for (const fs::path& folder :
         {folder_, folder_ / "store", folder_ / "logs", folder_ / "store" / "published"}) {
      fs::create_directories(folder);
      remove_abandoned_files(folder);
      const AtomicFile never_committed(folder / "probe");
    }
  } catch (const std::runtime_error& error) {
    throw InputError("cannot use {} as --out: {}", folder_.string(), error.what());
  }
  store::Store(folder_).has(results_name);  // Throws if its format is newer.
}

void Output::publish(const std::string& job, const config::Study& study, const Table& rows,
                     store::Record details) const {
  rows.add_to(details, "scores");
  details["config"] = study.resolved;
  for (const auto& [name, version] : versions()) details["versions/" + name] = version;

  write_csv(job, rows.to_csv());
  store_.write(part_name(job), details);
  assemble_results();
}

void Output::write_csv(const std::string& job, const std::string& csv) const {
  const fs::path file = csv_file(job);
  write_atomically(receipt_for(folder_, csv), "");
  if (fs::exists(file) && !fs::exists(receipt_for(folder_, read_file(file)))) set_aside(file);
  write_atomically(file, csv);
}

/// Each job keeps its part in the store, and results.h5 is all of them. Two jobs may end at once,
/// so each looks again after writing: whoever writes last has then seen both parts.
void Output::assemble_results() const {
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
    store::Record results{{"format_version", std::int64_t{store::format_version}}};
    for (const std::string& job : job_names()) {
      for (auto& [name, value] : store_.find(part_name(job)).value_or(store::Record())) {
        results[fmt::format("{}/{}", job, name)] = std::move(value);
      }
    }
    store::Store(folder_).write(results_name, results);
  }
}

}  // namespace domsweep::jobs
