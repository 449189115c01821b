#pragma once

#include <functional>

#include "domsweep/sweep/scheduler.hpp"
#include "jobs/outputs/table.hpp"

namespace domsweep::jobs {

class Output;

/// A row of a job's table, and the stored trial that it is the score of.
struct ScoredRun {
  Table::Row row;
  std::string trial;
};

/// What a job makes of its stored results.
struct Reduction {
  Table rows;                           ///< The job's CSV file.
  std::map<std::string, Table> tables;  ///< Analyses, for CSV files and results.h5.
  store::Record details;                ///< More for results.h5.
  std::string summary;                  ///< For the terminal.
  std::vector<std::string> findings;    ///< In plain words, as are the caveats.
  std::vector<std::string> caveats;
  std::vector<sweep::Failure> diverged;
  std::vector<ScoredRun> runs;
  /// The stored weights that it uses. Any others from the job's previous run are deleted.
  std::optional<std::vector<std::string>> weights;
  /// Writes the job's own files in place of the CSV file, and says where they are.
  std::function<std::string(const Output&)> deliver;
};

}  // namespace domsweep::jobs
