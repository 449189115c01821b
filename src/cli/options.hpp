#pragma once

#include <string>
#include <vector>

#include "domsweep/cluster/placement.hpp"
#include "domsweep/config/study.hpp"
#include "jobs/inspect.hpp"
#include "shorthand.hpp"

namespace domsweep::cli {

struct Options {
  std::vector<std::string> arguments;  ///< As typed, to start ranks with.
  fs::path config;
  fs::path out;
  std::vector<std::string> overrides;
  Shorthand shorthand;
  std::string device = "auto";
  int threads = 0;  ///< 0: a share of the cores.
  int ranks = 0;    ///< 0: as launched.
  bool json = false;
  double tflops = 0;  ///< 0: as calibrated.
  std::vector<std::size_t> rank_counts;
  std::string job;
  std::string model;  ///< For `predict`, as is the input.
  fs::path input;
  jobs::Inspection inspection;
  bool dry_run = false;
  bool cleans_all = false;
  bool no_report = false;

  // Only for domsweep's own use.
  fs::path slurm_records;
  bool no_table = false;
  bool mpi_only = false;

  cluster::DeviceRequest device_request(std::span<const config::Study> variants) const;

  /// For --text and --label, which stand for the keys of [columns].
  void set_column(std::string_view role, const std::string& column);
  std::vector<std::string> all_overrides() const;

  fs::path output_folder() const;
  std::vector<config::Study> load(const jobs::Job& reader) const;
  /// For what all jobs read alike.
  config::Study load() const;
};

}  // namespace domsweep::cli
