#include "domsweep/data/corpus.hpp"

#include <algorithm>

#include <fmt/format.h>
#include "domain_reader.hpp"
#include "domsweep/data/folding.hpp"
#include "domsweep/data/labels.hpp"
#include "domsweep/data/splits.hpp"
#include "selection.hpp"

namespace domsweep::data {

namespace {

Corpus load_for_study(const config::Study& study) {
  Corpus corpus;
  for (const config::Domain& settings : study.domains)
    order_and_split(corpus.domains.emplace_back(read_domain(settings, study)), study.split);
  corpus.labels = settle_labels(corpus.domains, study.labels);
  return corpus;
}

}  // namespace

std::string Row::code() const { return fmt::format("r{:016x}", id()); }

Digest Row::identity() const { return passage ? digest_of(place, fold(text)) : place; }

bool Domain::has_text_of(const Row& row) const {
  return std::ranges::binary_search(places, row.place) ||
         (!returned.empty() && returned_identities.contains(row.identity()));
}

Corpus load_corpus(const config::Study& study) {
  Corpus corpus =
      study.use == config::Use::study ? load_for_study(study) : load_for_selection(study);
  for (Domain& domain : corpus.domains) {
    for (Row& row : domain.rows)
      row.class_number = std::ranges::find(corpus.labels, row.label) - corpus.labels.begin();
  }
  return corpus;
}

}  // namespace domsweep::data
