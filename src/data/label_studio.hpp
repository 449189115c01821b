#pragma once

#include "domsweep/data/readers.hpp"
#include "json_records.hpp"

namespace domsweep::data {

/// Versions before 1.0 call the annotations "completions".
bool is_label_studio_task(JsonRecords::Element record);

/// Hands on the task's `row` once for each annotation that has a label, or else once with none.
void read_annotations(JsonRecords::Element task, RawRow row, const config::Domain& domain,
                      const fs::path& path, const RowSink& sink);

}  // namespace domsweep::data
