#pragma once

#include "domsweep/data/corpus.hpp"
#include "jobs/outputs/kept_labels.hpp"

namespace domsweep::jobs {

inline constexpr const char* suggestion_column = "suggestion";

/// Writes the selection as CSV, Excel and JSON lines, each with the other columns of the `selected`
/// rows, and for Label Studio. Edited files of an earlier selection are kept in labelled/.
void write_selection(const Output& output, const Table& rows,
                     std::span<const data::Row* const> selected, const config::TaskKind& task,
                     std::span<const std::string> labels);

}  // namespace domsweep::jobs
