#include "cluster_sections.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <regex>
#include <sstream>

#include "domsweep/core/wording.hpp"

namespace domsweep::config {
namespace {

constexpr std::size_t longest_option = 1000;
constexpr std::size_t longest_warning_seconds = 65535;  // sbatch's own limit.

void require_form(const Section& section, const std::string& key, const std::string& text,
                  const char* pattern, std::string_view example) {
  if (text.size() <= longest_option && std::regex_match(text, std::regex(pattern))) return;
  section.fail(key, fmt::format("found {}, expected something like \"{}\"", quote(text), example));
}

/// Slurm reads M, M:S, H:M:S, D-H, D-H:M and D-H:M:S.
double seconds_in(const std::string& time) {
  const std::size_t dash = time.find('-');
  const bool from_hours = dash != std::string::npos || std::ranges::count(time, ':') == 2;
  double seconds = dash == std::string::npos ? 0 : 86400 * std::stod(time);
  double unit = from_hours ? 3600 : 60;
  std::istringstream parts(time.substr(dash + 1));
  for (std::string part; std::getline(parts, part, ':'); unit /= 60)
    seconds += unit * std::stod(part);
  return seconds;
}

}  // namespace

Slurm read_slurm(Section& root, const std::filesystem::path& folder) {
  Section section =
      root.section("slurm", {"partition", "account", "nodes", "gpus", "ranks_per_node",
                             "cpus_per_rank", "memory", "time", "options", "setup", "launcher",
                             "warning_seconds", "max_restarts", "max_requeues", "template"});
  Slurm slurm{.nodes = section.positive("nodes", 1),
              .gpus = section.value<std::size_t>("gpus", 0),
              .cpus_per_rank = section.positive("cpus_per_rank", 1),
              .warning_seconds = section.positive("warning_seconds", 180),
              .max_restarts = section.value<std::size_t>("max_restarts", 5),
              .max_requeues = section.value<std::size_t>("max_requeues", 100),
              .setup = section.scalars("setup"),
              .launcher = section.value<std::string>("launcher", "auto")};
  slurm.ranks_per_node = section.positive("ranks_per_node", std::max<std::size_t>(slurm.gpus, 1));
  if (const auto file = section.optional<std::string>("template"))
    slurm.script_template = folder / *file;

  const auto add_option = [&](const std::string& key, std::string_view option, const char* pattern,
                              std::string_view example) {
    const auto text = section.optional<std::string>(key);
    if (!text) return;
    require_form(section, key, *text, pattern, example);
    slurm.options.push_back(fmt::format("--{}={}", option, *text));
  };
  const auto time = section.value<std::string>("time", "4:00:00");
  add_option("partition", "partition", R"([\w.,-]+)", "gpu");
  add_option("account", "account", R"([\w.@-]+)", "my-lab");
  add_option("memory", "mem", R"(\d+[KMGT]?)", "64G");
  add_option("time", "time", R"((\d{1,4}-)?\d{1,6}(:\d\d?){0,2})", "4:00:00");
  for (const std::string& option : section.scalars("options")) {
    require_form(section, "options", option, R"(--[a-z-]+(=[^\s"'\\#]+)?)", "--qos=long");
    slurm.options.push_back(option);
  }

  // Slurm may warn up to a minute early, and a job that is warned at once would only ever requeue.
  slurm.seconds = seconds_in(time);
  const auto warning = static_cast<double>(slurm.warning_seconds);
  if (slurm.warning_seconds > longest_warning_seconds || slurm.seconds < (2 * warning) + 60) {
    section.fail("time", fmt::format("{} leaves too little time to work before the warning {} s "
                                     "from its end; raise it, or lower slurm.warning_seconds",
                                     quote(time), slurm.warning_seconds));
  }
  return slurm;
}

Scaling read_scaling(Section& root) {
  using Sizes = std::vector<std::size_t>;
  const std::vector<std::string> modes{"strong", "weak"};
  const std::vector<std::string> parallelism{"sweep", "data"};
  Section section = root.section("scaling", {"job", "modes", "parallelism", "ranks", "nodes"});
  return {.job = section.choice("job", {"search", "grid"}),
          .modes = section.choices("modes", modes, modes),
          .parallelism = section.choices("parallelism", parallelism, parallelism),
          .ranks = section.positives("ranks", Sizes{1, 2}),
          .nodes = section.positives("nodes", Sizes{1, 2})};
}

}  // namespace domsweep::config
