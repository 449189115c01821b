#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "domsweep/config/study.hpp"
#include "domsweep/store/store.hpp"
#include "jobs/inputs/row_set.hpp"
#include "jobs/outputs/reduction.hpp"

namespace domsweep::jobs {

struct Materials;

/// A job's size, from the config alone. Doubles, because mixtures can outnumber any integer.
struct Work {
  double units = 0;       ///< Cells or mixtures, per seed.
  double fine_tunes = 0;  ///< Scored ones, over all seeds and settings.
};

/// A job's tasks, and how their results become its tables.
///
/// Some tasks depend on results for what they are, as a search's finalists do. The graph then grows
/// in rounds: rank 0 chooses, and every rank extends its graph by that choice.
class Plan {
 public:
  using Choice = std::vector<std::vector<std::size_t>>;

  virtual ~Plan() = default;

  /// Empty if nothing can be added.
  virtual Choice choose(const store::Store& /*store*/) const { return {}; }
  virtual void extend(const Choice& /*choice*/) {}

  /// Whether each round's graph starts empty, as it must when there are thousands.
  virtual bool forgets_rounds() const { return false; }

  /// What later rounds are expected to add.
  struct Outlook {
    std::size_t tasks = 0;
    double cost = 0;
  };
  virtual Outlook outlook() const { return {}; }

  /// Compacts the store. Rank 0 of a running job calls it after each `choose`.
  virtual void tidy(const store::Store& /*store*/) {}

  /// Returns the first of the new tasks.
  sweep::TaskId grow(const Choice& choice) {
    if (forgets_rounds()) graph = {};
    const sweep::TaskId first = graph.size();
    extend(choice);
    return first;
  }

  /// Works from whatever part of the graph is stored.
  virtual Reduction reduce(const store::Store& store) const = 0;

  /// Grows as far as the stored results decide.
  void catch_up(const store::Store& store) {
    for (Choice choice; !(choice = choose(store)).empty();) grow(choice);
  }

  sweep::TaskGraph graph;
};

template <class Kind>
std::unique_ptr<Plan> make_plan(const Materials& materials) {
  return std::make_unique<Kind>(materials);
}

/// What a config asks of a job.
struct Scope {
  bool written = false;  ///< Whether the config has the job's section.
  std::vector<std::size_t> targets;
  config::Methods methods;
  Work work;
};

struct Job {
  std::string name;
  std::string purpose;
  std::string unit;
  std::string how_to_shrink;
  config::Use use = config::Use::study;
  bool predicts_in_fp32 = false;
  std::uint64_t most_fine_tunes = 500'000;
  Scope (*scope)(const config::Study&);

  /// Throws InputError if the target's pool cannot supply what the config asks.
  void (*require_pool)(const config::Study&, const data::Corpus&, const Target&);

  std::unique_ptr<Plan> (*plan)(const Materials&);
};

const Job& grid_job();
const Job& search_job();
const Job& order_job();
const Job& select_job();
const Job& train_job();
std::vector<const Job*> all_jobs();
const Job& job_named(std::string_view name);

/// Throws InputError past its most_fine_tunes.
void require_within_limit(const Job& job, const config::Study& study);

/// Throws InputError for any target that the job cannot use.
std::vector<Target> prepare_targets(const Job& job, const config::Study& study,
                                    const data::Corpus& corpus);

}  // namespace domsweep::jobs
