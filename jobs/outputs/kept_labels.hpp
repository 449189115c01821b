#pragma once

#include "jobs/outputs/output.hpp"

/// What an output folder keeps from round to round.
namespace domsweep::jobs {

inline constexpr const char* selection_csv = "selection.csv";
inline constexpr const char* selection_jsonl = "selection.jsonl";
inline constexpr const char* selection_xlsx = "selection.xlsx";

/// Copies what someone has saved in a selection's file to labelled/, and overwrites nothing there.
void keep_labels(const Output& output, const fs::path& file, std::string_view contents);

/// Keeps a copy of selection.jsonl in offered/, to restore any text that comes back garbled.
void keep_offer(const Output& output, std::string_view lines);

/// Tells the study where the folder has labels and selections, and what its target was.
void add_labels_kept_in(const Output& output, config::Study& study);

}  // namespace domsweep::jobs
