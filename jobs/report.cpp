#include "jobs/report.hpp"

#include "build_facts.hpp"
#include "domsweep/cluster/launch.hpp"
#include "domsweep/core/environment.hpp"
#include "domsweep/core/log.hpp"
#include "domsweep/sweep/status.hpp"
#include "jobs/built_in_files.hpp"
#include "jobs/provenance.hpp"
#include "jobs/run.hpp"
#include "load.hpp"

namespace domsweep::jobs {
namespace {

using store::field;

constexpr const char* page_name = "report.html";
constexpr const char* drawn_name = "report";

std::optional<sweep::Status> status_of(const Output& output, const std::string& job) {
  if (!fs::exists(output.status_file(job))) return std::nullopt;
  return sweep::Status::read(output.status_file(job));
}

bool has_published(const sweep::Status& status) {
  return status.state != "running" && status.state != "killed";
}

store::Record reduce_afresh(const Output& output, const Job& job) {
  const auto start = output.logs().find(job.name + "-start");
  if (!start) throw Error("its record of its config is missing");
  const config::Study study =
      load_study(job,
                 config::Document{.text = field<std::string>(*start, "config"),
                                  .name = "the config of the " + job.name,
                                  .folder = field<std::string>(*start, "folder")},
                 {}, output);
  nn::Device device{.name = field<std::string>(*start, "device")};
  device.assume_arithmetic(field<std::string>(*start, "precision"));
  const auto materials = load_materials(job, study, Weights::fetch, {device});
  const auto plan = job.plan(*materials);
  plan->catch_up(output.store());
  return to_part(study, reduce_with_provenance(*plan, *materials, output.store()));
}

/// Adds "runs/<job>/". It has no count that a rerun of a finished job would change.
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

/// Like tasks in a row become one span, where the gap between them would be too small to see.
std::vector<cluster::Span> joined_if_many(std::span<const cluster::Span> spans) {
  constexpr std::size_t many = 5000;
  const double least_gap = spans.size() > many ? spans.back().end_seconds / many : 0;
  std::vector<cluster::Span> joined;
  std::map<std::size_t, std::size_t> latest;  // By rank.
  for (const cluster::Span& span : spans) {
    cluster::Span* last = latest.contains(span.rank) ? &joined[latest[span.rank]] : nullptr;
    if (last != nullptr && std::string_view(last->kind) == span.kind &&
        span.start_seconds - last->end_seconds < least_gap) {
      last->end_seconds = span.end_seconds;
    } else {
      latest[span.rank] = joined.size();
      joined.push_back(span);
    }
  }
  return joined;
}

Files files_in(const fs::path& folder) {
  Files files;
  for (const auto& entry : fs::directory_iterator(folder))
    files[entry.path().filename()] = read_file(entry.path());
  return files;
}

void draw(const Output& output, const Parts& newer, bool unless_unchanged) {
  store::Record results = output.gather(newer);
  std::erase_if(
      results, [](const auto& entry) { return std::holds_alternative<store::Link>(entry.second); });
  add_runs(output, newer, results);
  const ScratchFolder scratch;
  const store::Store handed(scratch.path());
  handed.write("results", results);

  const store::Record drawn{{"from", digest_bytes(read_file(handed.path_of("results"))).hex()}};
  if (unless_unchanged && fs::exists(output.folder() / page_name) &&
      output.logs().find(drawn_name) == drawn)
    return;
  const std::string python = environment_variable("DOMSWEEP_PYTHON").value_or(built_with_python);
  for (const auto& [name, text] : built_in_files()) {
    fs::create_directories((scratch.path() / name).parent_path());
    write_atomically(scratch.path() / name, text);
  }
  if (cluster::run_program({python, "-EBs", scratch.path() / "analysis", handed.path_of("results"),
                            scratch.path()}) != 0) {
    throw Error("{} could not draw it; DOMSWEEP_PYTHON must have h5py, matplotlib and Jinja2",
                python);
  }
  for (const char* folder : {"figures", "tables"})
    output.write_folder(folder, files_in(scratch.path() / folder));
  output.write_file(page_name, read_file(scratch.path() / page_name));
  output.logs().write(drawn_name, drawn);
}

void announce(const Output& output) {
  fmt::print("The report is {}\n", (output.folder() / page_name).string());
  std::fflush(stdout);
}

}  // namespace

void note_start(const Output& output, const Job& job, const Materials& materials, int ranks) {
  output.logs().write(job.name + "-start", {{"config", materials.study.resolved},
                                            {"folder", materials.study.folder},
                                            {"precision", std::string(materials.precision())},
                                            {"device", materials.compute.device.name},
                                            {"ranks", std::int64_t{ranks}},
                                            {"threads", std::int64_t{materials.threads}}});
}

void note_timeline(const Output& output, const Job& job, std::span<const cluster::Span> spans) {
  if (spans.empty()) return;
  Table table({"rank", "kind", "start", "end"});
  for (const cluster::Span& span : joined_if_many(spans))
    table.add({whole(span.rank), span.kind, span.start_seconds, span.end_seconds});
  store::Record record;
  table.add_to(record, "timeline");
  output.logs().write(job.name + "-timeline", record);
}

void report_at_end(const Output& output) {
  try {
    output.until_settled([&] { draw(output, {}, true); });
    announce(output);
  } catch (const std::exception& error) {
    log::warn("the results are safe, but the report is not up to date: {}. Try: domsweep report {}",
              error.what(), output.folder().string());
  }
}

void report_now(const Output& output) {
  output.require();
  output.prepare();
  output.until_settled([&] {
    Parts newer;
    for (const Job* job : all_jobs()) {
      const auto status = status_of(output, job->name);
      if (!status || has_published(*status)) continue;
      try {
        store::Record part = reduce_afresh(output, *job);
        newer[job->name] = std::move(part);
      } catch (const Error& error) {
        log::warn("the {} is shown as it last ended: {}", job->name, error.what());
      }
    }
    draw(output, newer, false);
  });
  announce(output);
}

}  // namespace domsweep::jobs
