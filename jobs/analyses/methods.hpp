#pragma once

#include "domsweep/stats/comparison.hpp"
#include "jobs/outputs/reduction.hpp"
#include "jobs/planning/materials.hpp"

/// Which method is best, and how sure that is.
namespace domsweep::jobs {

inline constexpr const char* no_method = "none";
inline constexpr const char* random_suffix = ":random";
inline constexpr const char* worst_suffix = ":worst";

/// A grid's finished cells.
struct GridScores {
  // By method, or by method and suffix. `no_method` has budget 0.
  std::map<std::string, stats::CellScores> dev;
  std::map<std::string, stats::CellScores> test;

  /// Rows from each source, by method.
  std::map<std::string, std::map<stats::Cell, std::vector<std::size_t>>> taken;

  std::map<std::string, std::size_t> seeds_run;  ///< By method, with or without a score.
  bool is_complete = true;                       ///< No task that they wait on is left.
};

/// Of the grid's methods, leaving out any that has no score at all.
stats::Comparison compare_methods(const Materials& materials, const GridScores& scores);

/// Adds the tables "gains", "means", "boxes", "curves", "best", "families", "allocations" and
/// "domains_or_examples".
void analyse_methods(const Materials& materials, const GridScores& scores,
                     const stats::Comparison& comparison, Reduction& reduction);

/// The winner if there is one, and how the methods stand against random. There must be a cell.
std::vector<std::string> compare_in_words(const stats::Comparison& comparison);

/// The same, then the study's statistical power and which cells it covers.
std::vector<std::string> method_findings(const config::Study& study, const GridScores& scores,
                                         const stats::Comparison& comparison);

}  // namespace domsweep::jobs
