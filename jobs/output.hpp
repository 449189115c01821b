#pragma once

#include <string>

#include "domsweep/store/store.hpp"
#include "jobs/job.hpp"

namespace domsweep::jobs {

inline constexpr const char* scaling_name = "scaling";

/// Every command that leaves results and a status in an output folder.
std::vector<std::string> job_names();

/// The labels, the domains, and where each id of a ranking or an embedding comes from.
store::Record describe_corpus(const data::Corpus& corpus);

/// The folder given by --out. docs/outputs.md describes what it holds.
class Output {
 public:
  explicit Output(fs::path folder) : folder_(std::move(folder)), store_(folder_ / "store") {}

  const fs::path& folder() const { return folder_; }
  const store::Store& store() const { return store_; }
  bool exists() const { return fs::is_directory(folder_ / "store"); }

  fs::path csv_file(const std::string& job) const { return folder_ / (job + ".csv"); }
  fs::path log_file(const std::string& job) const { return folder_ / "logs" / (job + ".log"); }
  fs::path status_file(const std::string& job) const {
    return folder_ / "logs" / (job + ".status.json");
  }

  /// Makes the folders. Throws InputError if they cannot be written, or hold a newer format.
  void prepare() const;

  /// Writes the job's CSV file and its group of results.h5.
  void publish(const std::string& job, const config::Study& study, const Table& rows,
               store::Record details) const;

 private:
  void write_csv(const std::string& job, const std::string& csv) const;
  void assemble_results() const;

  fs::path folder_;
  store::Store store_;
};

}  // namespace domsweep::jobs
