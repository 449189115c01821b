#include "test_rows.hpp"

#include <algorithm>

#include "domain_reader.hpp"
#include "domsweep/core/error.hpp"
#include "domsweep/data/labels.hpp"

namespace domsweep::data {

void add_test_rows(const config::Study& study, Corpus& corpus) {
  Domain& target = corpus.domains[study.select.target];
  if (!study.select.test || !target.as_target) return;
  Domain test = read_domain(*study.select.test, study);
  test.tally.labelled_already =
      std::erase_if(test.rows, [&](const Row& row) { return target.has_text_of(row); });
  if (test.rows.empty()) {
    throw InputError(
        "{}: every test row is also in the labelled data; a test set needs other texts",
        test.files.front());
  }

  for (const auto& [label, use] : test.tally.labels) {
    if (std::ranges::count(corpus.labels, label) == 0) corpus.test_only_labels.push_back(label);
  }
  if (!test.tally.labels.empty() && corpus.test_only_labels.size() == test.tally.labels.size() &&
      !corpus.labels.empty())
    require_among(test, corpus.labels);

  target.as_target->test.clear();
  for (Row& row : test.rows) {
    target.as_target->test.push_back(static_cast<RowIndex>(target.rows.size()));
    target.places.push_back(row.place.high);
    row.file += static_cast<std::uint32_t>(target.files.size());
    target.rows.push_back(std::move(row));
  }
  std::ranges::sort(target.places);
  target.files.insert(target.files.end(), test.files.begin(), test.files.end());
  corpus.test = test.tally;
}

}  // namespace domsweep::data
