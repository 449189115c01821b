#include "domsweep/data/folding.hpp"
#include "jobs/analyses/diagnostics.hpp"

namespace domsweep::jobs {

Table describe_data(const Materials& materials) {
  const data::Corpus& corpus = materials.corpus;
  const bool has_classes = materials.study.task.has_one_class_a_row();
  Table table({"domain", "rows", "mean_words", "label", "share"});
  for (const data::Domain& domain : corpus.domains) {
    const auto rows = static_cast<double>(domain.rows.size());
    double words = 0;
    std::vector<double> counts(corpus.labels.size());
    for (const data::Row& row : domain.rows) {
      words += static_cast<double>(data::words_in(row.text).size());
      if (has_classes) ++counts[row.class_number];
    }
    const auto add = [&](const std::string& label, double share) {
      table.add_rounded({domain.name, whole(domain.rows.size()), words / rows, label, share});
    };
    if (!has_classes) add("", blank);
    for (std::size_t label = 0; has_classes && label < counts.size(); ++label)
      add(corpus.labels[label], 100 * counts[label] / rows);
  }
  return table;
}

}  // namespace domsweep::jobs
