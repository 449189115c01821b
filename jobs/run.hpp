#pragma once

#include "domsweep/cluster/placement.hpp"
#include "domsweep/cluster/run_graph.hpp"
#include "jobs/job.hpp"
#include "jobs/outputs/output.hpp"
#include "jobs/planning/materials.hpp"

namespace domsweep::jobs {

/// This process as one of a job's ranks.
struct Site {
  const cluster::Ranks& world;
  const cluster::CrashLog& crashes;
  cluster::Placement placement;
  bool draws_report = true;
};

/// A job that is ready to run on all ranks.
class ReadyJob {
 public:
  /// Collective. Checks the config against the data and the models, prepares the output folder
  /// and checks the GPU.
  ReadyJob(const Site& site, const Job& job, const config::Study& study, const Output& output);

  const Materials& materials() const { return *materials_; }
  const Plan& plan() const { return *plan_; }
  std::string describe_device() const;

  /// From this rank's check of its GPU.
  const std::vector<std::string>& warnings() const { return warnings_; }

  /// Collective. Runs the graph as it stands, from task `first` on.
  cluster::GraphRun run_round(const store::Store& store, const sweep::Observer& observe,
                              sweep::TaskId first = 0);

  /// Collective. Runs rounds until the plan grows no further.
  cluster::GraphRun run(const store::Store& store, const sweep::Observer& observe);

 private:
  const Site& site_;
  cluster::Group group_;
  std::unique_ptr<Materials> materials_;
  std::unique_ptr<Plan> plan_;
  std::size_t workers_ = 1;  ///< On each rank.
  std::vector<std::string> warnings_;
};

/// Collective. Runs what the store lacks of each variant in turn, and on rank 0 writes the outputs
/// and prints the summary. Every rank gets the same code or error.
ExitCode run_job(const Site& site, const Job& job, std::span<const config::Study> variants,
                 const Output& output);

/// The same checks in one process, which writes nothing. Throws InputError.
std::unique_ptr<Materials> load_materials(const Job& job, const config::Study& study,
                                          Weights weights, const train::Compute& compute = {});

/// The task model and, if the job's methods need it, the sentence encoder.
Models open_models_of(const Job& job, const config::Study& study, Weights weights);

}  // namespace domsweep::jobs
