#pragma once

#include "domsweep/config/task_kind.hpp"
#include "jobs/outputs/table.hpp"

namespace domsweep::jobs {

/// A selection as JSON for Label Studio to import.
std::string label_studio_tasks(const Table& rows, const config::TaskKind& task);

/// The XML that shows those tasks.
std::string labelling_interface(const config::TaskKind& task, std::span<const std::string> labels,
                                bool of_pairs);

}  // namespace domsweep::jobs
