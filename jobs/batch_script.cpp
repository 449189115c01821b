#include "jobs/batch_script.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <regex>
#include <sstream>

#include "domsweep/core/error.hpp"
#include "domsweep/core/wording.hpp"
#include "jobs/built_in_files.hpp"

namespace domsweep::jobs {
namespace {

std::string shell_word(const std::string& text) {
  return "'" + std::regex_replace(text, std::regex("'"), R"('\'')") + "'";
}

std::string log_pattern(const fs::path& folder) {
  if (std::ranges::any_of(folder.native(),
                          [](unsigned char c) { return c < ' ' || c == '"' || c == '\\'; })) {
    throw InputError(
        "Slurm cannot log to {}; choose an --out with no double quote, backslash or control "
        "character",
        quote(folder.native()));
  }
  return '"' + std::regex_replace(folder.native(), std::regex("%"), "%%") + "/%j.log\"";
}

std::string directives(const config::Slurm& slurm, const Submission& submission) {
  std::vector<std::string> options{"--job-name=" + submission.name,
                                   "--output=" + log_pattern(submission.records),
                                   fmt::format("--nodes={}", submission.nodes),
                                   fmt::format("--ntasks-per-node={}", slurm.ranks_per_node),
                                   fmt::format("--cpus-per-task={}", slurm.cpus_per_rank),
                                   fmt::format("--signal=B:USR1@{}", slurm.warning_seconds)};
  if (slurm.gpus > 0) options.push_back(fmt::format("--gres=gpu:{}", slurm.gpus));
  if (submission.one_at_a_time) options.emplace_back("--dependency=singleton");
  options.insert(options.end(), slurm.options.begin(), slurm.options.end());
  return fmt::format("#SBATCH {}", fmt::join(options, "\n#SBATCH "));
}

std::string settings(const config::Slurm& slurm, const Submission& submission) {
  std::string launch = slurm.launcher;
  for (const std::string& word : submission.command) launch += " " + shell_word(word);
  // Some versions of srun do not take --cpus-per-task over from sbatch.
  return fmt::format(
      "max_restarts={}\nmax_requeues={}\nrecords={}\nlaunch=({})\nexport SRUN_CPUS_PER_TASK={}",
      slurm.max_restarts, slurm.max_requeues, shell_word(submission.records), launch,
      slurm.cpus_per_rank);
}

}  // namespace

std::string make_batch_script(const config::Slurm& slurm, const Submission& submission) {
  std::map<std::string, std::string> blanks{
      {"#@directives@", directives(slurm, submission)},
      {"#@settings@", settings(slurm, submission)},
      {"#@setup@", fmt::to_string(fmt::join(slurm.setup, "\n"))}};
  std::istringstream lines(slurm.script_template.empty() ? built_in_files().at("slurm/job.sbatch")
                                                         : read_file(slurm.script_template));
  std::string script;
  for (std::string line; std::getline(lines, line);) {
    if (line.ends_with('\r')) line.pop_back();
    const auto blank = blanks.extract(line);
    script += (blank ? blank.mapped() : line) + '\n';
  }
  if (!blanks.empty()) {
    throw InputError("{}: the template needs the line {}, as in slurm/job.sbatch",
                     slurm.script_template, blanks.begin()->first);
  }
  return script;
}

}  // namespace domsweep::jobs
