#include "commands.hpp"
#include "domsweep/core/log.hpp"
#include "domsweep/core/wording.hpp"
#include "domsweep/data/readers.hpp"
#include "domsweep/data/sample.hpp"
#include "domsweep/hub/download.hpp"
#include "jobs/job.hpp"
#include "jobs/load.hpp"
#include "jobs/run.hpp"

namespace domsweep::cli {
namespace {

void fetch_file(const config::Domain& domain, std::size_t index) {
  const fs::path& path = domain.paths[index];
  if (fs::exists(path) || data::is_pattern(path)) return;
  const config::Origin& origin = domain.origin;
  if (origin.urls.empty())
    throw InputError("{} is missing, and domains.{} has no url", path.string(), domain.name);

  const std::string& url = origin.urls[index];
  // The address's last part has the ending that tells the format.
  const std::string served_as = fs::path(url.substr(0, url.find_first_of("?#"))).filename();
  const fs::path whole =
      origin.sample ? fs::path(path).replace_extension(".whole." + served_as) : path;
  if (!fs::exists(whole)) {
    if (!origin.terms.empty()) {
      throw InputError("{}: accept the terms at {}, download {} and put it at {}", domain.name,
                       origin.terms, url, whole.string());
    }
    hub::download(
        {url, whole, origin.sha256.empty() ? "" : origin.sha256[index], data::verify_compression});
  }
  if (!origin.sample) return;
  const std::size_t rows = data::write_sample(whole, domain, *origin.sample, path);
  log::info("{}: kept {} of {} in {}; {} is no longer needed", domain.name,
            with_commas(std::min(rows, *origin.sample)), count_of(rows, "row"), path.string(),
            whole.string());
}

}  // namespace

ExitCode fetch(const Options& options) {
  const config::Study study = options.load();
  // One file that needs a person should not hold up hours of other downloads.
  ExitCode worst = ExitCode::done;
  const auto attempt = [&](const auto& step) {
    worst = std::max(worst, reporting_errors([&] { return step(), ExitCode::done; }));
  };
  attempt([&] {
    for (const jobs::Job* job : jobs::jobs_in(study)) {
      for (const config::Study& variant : options.load(*job))
        jobs::open_models_of(*job, variant, jobs::Weights::fetch);
    }
  });
  for (const config::Domain& domain : study.domains) {
    for (std::size_t index = 0; index < domain.paths.size(); ++index)
      attempt([&] { fetch_file(domain, index); });
  }
  if (worst == ExitCode::done) fmt::print("The models and the data are all here.\n");
  return worst;
}

}  // namespace domsweep::cli
