#include "jobs/report.hpp"

#include "build_facts.hpp"
#include "domsweep/core/environment.hpp"
#include "domsweep/core/log.hpp"
#include "domsweep/core/programs.hpp"
#include "jobs/built_in_files.hpp"
#include "jobs/load.hpp"
#include "jobs/outputs/provenance.hpp"
#include "jobs/outputs/run_notes.hpp"
#include "jobs/run.hpp"

namespace domsweep::jobs {
namespace {

using store::field;

constexpr const char* page_name = "report.html";
constexpr const char* drawn_name = "report";

store::Record reduce_afresh(const Output& output, const Job& job) {
  const auto start = output.logs().find(job.name + "-start");
  if (!start) throw Error("its record of its config is missing");
  const config::Study study =
      load_study(job,
                 config::Document{.text = field<std::string>(*start, "config"),
                                  .name = "the config of the " + job.name,
                                  .folder = field<std::string>(*start, "folder")},
                 {}, output);
  const nn::Device device{.name = field<std::string>(*start, "device"),
                          .arithmetic = field<std::string>(*start, "precision")};
  const auto materials = load_materials(job, study, Weights::fetch, {device});
  const auto plan = job.plan(*materials);
  plan->catch_up(output.store());
  return to_part(study, with_provenance(plan->reduce(output.store()), *materials));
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
  if (run_program({python, "-EBs", scratch.path() / "analysis", handed.path_of("results"),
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
}

}  // namespace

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
