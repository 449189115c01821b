#include "jobs/clean.hpp"

#include "domsweep/core/wording.hpp"
#include "jobs/outputs/run_notes.hpp"

namespace domsweep::jobs {
namespace {

/// No finished job reads these again, unless it is extended.
constexpr std::array spent_kinds{"weights", "unfinished"};

/// What rankings are made from.
constexpr std::array evidence_kinds{"embeddings", "readings", "disagreement", "samples"};

/// The first job that could be resumed. Throws InputError if one is running.
std::optional<std::string> unfinished_job(const Output& output) {
  std::optional<std::string> unfinished;
  for (const std::string& job : job_names()) {
    const auto status = status_of(output, job);
    if (!status) continue;
    if (status->state == "running")
      throw InputError("the {} is still running in {}", job, output.folder().string());
    if (!unfinished && was_interrupted(*status)) unfinished = job;
  }
  return unfinished;
}

}  // namespace

void clean_store(const Output& output, const Cleaning& how) {
  output.require();
  if (const auto job = unfinished_job(output); job && !how.all) {
    throw InputError(
        "the {} has not finished, and needs its models to resume; finish it, or give --all", *job);
  }
  const store::Store& store = output.store();
  const std::vector<std::string> kept =
      how.all ? std::vector<std::string>() : output.weights_in_use();
  std::vector<std::string> kinds(spent_kinds.begin(), spent_kinds.end());
  if (how.all) kinds.insert(kinds.end(), evidence_kinds.begin(), evidence_kinds.end());

  std::vector<std::vector<std::string>> rows{{"kind", "files", "size"}};
  double total = 0;
  for (const std::string& kind : kinds) {
    std::size_t files = 0;
    double bytes = 0;
    for (const std::string& name : store.names_starting(kind + '-')) {
      if (std::ranges::count(kept, name) > 0 || !store.has(name)) continue;
      ++files;
      bytes += static_cast<double>(fs::file_size(store.path_of(name)));
      if (!how.dry_run) store.remove(name);
    }
    if (files > 0) rows.push_back({kind, with_commas(files), format_bytes(bytes)});
    total += bytes;
  }
  if (rows.size() > 1) fmt::print("{}", format_table(rows));
  fmt::print("{} {} in {}.\n", how.dry_run ? "This would free" : "Freed", format_bytes(total),
             output.folder().string());
}

}  // namespace domsweep::jobs
