#include "jobs/report.hpp"

#include "domsweep/core/log.hpp"
#include "domsweep/core/programs.hpp"
#include "jobs/built_in_files.hpp"
#include "jobs/last_run.hpp"
#include "jobs/outputs/run_notes.hpp"
#include "jobs/outputs/variants.hpp"
#include "jobs/planning/materials.hpp"

namespace domsweep::jobs {
namespace {

constexpr const char* page_name = "report.html";
constexpr const char* drawn_name = "report";

store::Record reduce_afresh(const Output& output, const Job& job) {
  JoinedVariants reduced;
  config::Study last;
  reduce_last_run(output, job, [&](const Materials& materials, Reduction own) {
    reduced.add(last = materials.study, std::move(own));
  });
  return to_part(last, std::move(reduced).finish());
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
  const std::string python = python_program();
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
        log::warn(
            "the report shows the last results that the {} wrote, not its current progress: {}",
            job->name, error.what());
      }
    }
    draw(output, newer, false);
  });
  announce(output);
}

}  // namespace domsweep::jobs
