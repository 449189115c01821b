#include "domsweep/data/corpus.hpp"

#include <algorithm>

#include "domain_reader.hpp"
#include "domsweep/data/labels.hpp"
#include "domsweep/data/splits.hpp"

namespace domsweep::data {

bool Domain::has_text_of(const Row& row) const {
  return std::ranges::binary_search(places, row.place);
}

Corpus load_corpus(const config::Study& study) {
  Corpus corpus;
  for (const config::Domain& settings : study.domains) {
    corpus.domains.push_back(read_domain(settings, study));
    order_and_split(corpus.domains.back(), study.split);
  }
  corpus.labels = settle_labels(corpus.domains, study.labels);
  for (Domain& domain : corpus.domains) {
    for (Row& row : domain.rows)
      row.class_number = std::ranges::find(corpus.labels, row.label) - corpus.labels.begin();
  }
  return corpus;
}

}  // namespace domsweep::data
