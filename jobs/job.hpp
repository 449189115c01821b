#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "domsweep/config/study.hpp"
#include "domsweep/store/store.hpp"
#include "domsweep/sweep/scheduler.hpp"
#include "jobs/row_set.hpp"
#include "jobs/table.hpp"

namespace domsweep::jobs {

struct Materials;

inline constexpr std::uint64_t max_fine_tunes = 500'000;

/// A job's size, from the config alone. Doubles, because mixtures can outnumber any integer.
struct Work {
  double units = 0;       ///< Cells or mixtures, per seed.
  double fine_tunes = 0;  ///< Scored ones, over all seeds and settings.
};

struct Reduction {
  Table rows;             ///< The job's CSV file.
  store::Record details;  ///< More for results.h5.
  std::string summary;
  std::vector<sweep::Failure> diverged;
};

struct Plan {
  sweep::TaskGraph graph;

  /// Works from whatever part of the graph is stored.
  std::function<Reduction(const sweep::TaskGraph&, const store::Store&)> reduce;
};

/// What a config asks of a job.
struct Scope {
  bool written = false;  ///< Whether the config has the job's section.
  std::vector<std::size_t> targets;
  bool needs_embeddings = false;
  Work work;
};

struct Job {
  std::string name;
  std::string purpose;
  std::string unit;
  std::string how_to_shrink;
  Scope (*scope)(const config::Study&);

  /// Throws InputError if the target's pool cannot supply what the config asks.
  void (*require_pool)(const config::Study&, const Target&);

  Plan (*plan)(const Materials&);
};

const Job& grid_job();
const Job& search_job();
std::vector<const Job*> all_jobs();
const Job& job_named(std::string_view name);

config::Study load_study(const fs::path& file, std::span<const std::string> overrides);

/// Throws InputError past max_fine_tunes.
void require_within_limit(const Job& job, const config::Study& study);

/// Throws InputError for any target that the job cannot use.
std::vector<Target> prepare_targets(const Job& job, const config::Study& study,
                                    const data::Corpus& corpus);

}  // namespace domsweep::jobs
