#include "jobs/outputs/run_notes.hpp"

#include "jobs/planning/materials.hpp"

namespace domsweep::jobs {
namespace {

/// Merges a worker's consecutive spans of one kind, where the gap would be too small to see.
std::vector<cluster::Span> joined_if_many(std::span<const cluster::Span> spans) {
  constexpr std::size_t many = 5000;
  const double least_gap = spans.size() > many ? spans.back().end_seconds / many : 0;
  std::vector<cluster::Span> joined;
  std::map<std::pair<std::size_t, std::size_t>, std::size_t> latest;
  for (const cluster::Span& span : spans) {
    const std::pair worker(span.rank, span.worker);
    cluster::Span* last = latest.contains(worker) ? &joined[latest[worker]] : nullptr;
    if (last != nullptr && std::string_view(last->kind) == span.kind &&
        span.start_seconds - last->end_seconds < least_gap) {
      last->end_seconds = span.end_seconds;
    } else {
      latest[worker] = joined.size();
      joined.push_back(span);
    }
  }
  return joined;
}

}  // namespace

void note_start(const Output& output, const std::string& job, const Materials& materials,
                int ranks) {
  output.logs().write(job + "-start", {{"config", materials.study.whole_config()},
                                       {"folder", materials.study.folder},
                                       {"precision", std::string(materials.precision())},
                                       {"device", materials.compute.device.name},
                                       {"ranks", std::int64_t{ranks}},
                                       {"threads", std::int64_t{materials.threads}}});
}

std::optional<std::string> config_at_start(const Output& output, const std::string& job) {
  const auto note = output.logs().find(job + "-start");
  return note ? std::optional(store::field<std::string>(*note, "config")) : std::nullopt;
}

void note_timeline(const Output& output, const std::string& job,
                   std::span<const cluster::Span> spans) {
  if (spans.empty()) return;
  Table table({"rank", "kind", "start", "end", "worker"});
  for (const cluster::Span& span : joined_if_many(spans))
    table.add(
        {whole(span.rank), span.kind, span.start_seconds, span.end_seconds, whole(span.worker)});
  store::Record record;
  table.add_to(record, "timeline");
  output.logs().write(job + "-timeline", record);
}

std::optional<sweep::Status> status_of(const Output& output, const std::string& job) {
  if (!fs::exists(output.status_file(job))) return std::nullopt;
  return sweep::Status::read(output.status_file(job));
}

void add_runs(const Output& output, const Parts& newer, store::Record& results) {
  for (const std::string& job : job_names()) {
    const auto status = status_of(output, job);
    if (!status) continue;
    const sweep::Progress& progress = status->progress;
    store::Record run{{"state", status->state},
                      {"is_current", std::int64_t{has_published(*status) || newer.contains(job)}},
                      {"tasks", static_cast<std::int64_t>(progress.total)},
                      {"done", static_cast<std::int64_t>(progress.done())},
                      {"blocked", static_cast<std::int64_t>(progress.blocked)}};
    Table failures({"task", "message"});
    for (const auto* list : {&progress.failures, &progress.diverged}) {
      for (const sweep::Failure& failure : *list) failures.add({failure.task, failure.message});
    }
    failures.add_to(run, "failures");
    for (const char* note : {"-start", "-timeline"})
      run.merge(output.logs().find(job + note).value_or(store::Record()));
    for (auto& [name, value] : run)
      results[fmt::format("runs/{}/{}", job, name)] = std::move(value);
  }
}

}  // namespace domsweep::jobs
