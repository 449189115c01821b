#pragma once

#include <string>

#include "domsweep/store/store.hpp"
#include "jobs/job.hpp"

namespace domsweep::jobs {

/// The folder given by --out. docs/outputs.md describes what it holds.
class Output {
 public:
  explicit Output(fs::path folder) : folder_(std::move(folder)), store_(folder_ / "store") {}

  const fs::path& folder() const { return folder_; }
  const store::Store& store() const { return store_; }
  bool exists() const { return fs::is_directory(folder_ / "store"); }

  fs::path csv_file(const Job& job) const { return folder_ / (job.name + ".csv"); }
  fs::path log_file(const Job& job) const { return folder_ / "logs" / (job.name + ".log"); }
  fs::path status_file(const Job& job) const {
    return folder_ / "logs" / (job.name + ".status.json");
  }

  /// Makes the folders. Throws InputError if they cannot be written, or hold a newer format.
  void prepare() const;

  /// Writes the job's CSV file and its group of results.h5.
  void publish(const Job& job, const Materials& materials, const Reduction& reduction) const;

 private:
  void write_csv(const Job& job, const std::string& csv) const;
  void assemble_results() const;

  fs::path folder_;
  store::Store store_;
};

}  // namespace domsweep::jobs
