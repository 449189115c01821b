#pragma once

#include "jobs/outputs/output.hpp"

/// The files that go out for labelling, and that come back.
namespace domsweep::jobs {

inline constexpr const char* selection_csv = "selection.csv";

/// As CSV, as JSON lines, and for Label Studio. Those files of an
/// earlier selection that someone has edited move to labelled/.
void write_selection(const Output& output, const Table& rows, const config::TaskKind& task,
                     std::span<const std::string> labels);

/// What is in labelled/, and what would move there.
void add_labels_kept_in(const Output& output, config::Study& study);

}  // namespace domsweep::jobs
