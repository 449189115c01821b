#include "jobs/batch_script.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <regex>
#include <sstream>

#include "domsweep/cluster/launch.hpp"
#include "domsweep/core/error.hpp"
#include "domsweep/core/log.hpp"
#include "domsweep/core/wording.hpp"
#include "jobs/built_in_files.hpp"

namespace domsweep::jobs {
namespace {

constexpr const char* srun_with_pmix = "srun --mpi=pmix --kill-on-bad-exit=1";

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

std::string launch_line(const config::Slurm& slurm, const Submission& submission) {
  std::string launch = submission.launcher == "srun" ? srun_with_pmix : submission.launcher;
  std::vector<std::string> words;
  if (submission.launcher == "mpirun") {
    launch.clear();
    words = cluster::mpirun_on_nodes(submission.nodes, slurm.ranks_per_node);
  }
  words.insert(words.end(), submission.command.begin(), submission.command.end());
  for (const std::string& word : words) launch += (launch.empty() ? "" : " ") + shell_word(word);
  return launch;
}

std::string settings(const config::Slurm& slurm, const Submission& submission) {
  std::string lines = fmt::format("max_restarts={}\nmax_requeues={}\nrecords={}\nlaunch=({})",
                                  slurm.max_restarts, slurm.max_requeues,
                                  shell_word(submission.records), launch_line(slurm, submission));
  // Some versions of srun do not inherit --cpus-per-task from sbatch. It must not be set for
  // mpirun, which uses srun to start one task per node: all its ranks would share those cores.
  if (submission.launcher == "mpirun") return lines;
  return lines + fmt::format("\nexport SRUN_CPUS_PER_TASK={}", slurm.cpus_per_rank);
}

}  // namespace

std::string choose_launcher(const config::Slurm& slurm) {
  const std::string& wanted = slurm.launcher;
  const bool tries_pmix =
      wanted == "auto" || wanted == "srun" || wanted.find("--mpi=pmix") != std::string::npos;
  if (!tries_pmix || !cluster::srun_lacks_pmix()) return wanted == "auto" ? "srun" : wanted;
  if (wanted != "auto")
    throw InputError(
        "slurm.launcher needs PMIx, which srun cannot load here; set it to \"mpirun\"");
  log::info("srun cannot load PMIx here, so mpirun will start the ranks.");
  return "mpirun";
}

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
