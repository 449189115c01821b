#include "domsweep/data/corpus.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "domain_reader.hpp"
#include "domsweep/data/folding.hpp"
#include "domsweep/data/labels.hpp"
#include "domsweep/data/splits.hpp"
#include "idx.hpp"
#include "selection.hpp"

namespace domsweep::data {

namespace {

Corpus load_for_study(const config::Study& study) {
  Corpus corpus;
  for (const config::Domain& settings : study.domains)
    order_and_split(corpus.domains.emplace_back(read_domain(settings, study)), study.split);
  for (const Domain& domain : corpus.domains)
    require_size(domain.files.front(), domain.image_size, corpus.domains.front().image_size);
  corpus.labels = settle_labels(corpus.domains, study);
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
      study.use == config::Use::selection ? load_for_selection(study) : load_for_study(study);
  const auto number_of = [&](std::string_view label) {
    return std::ranges::find(corpus.labels, label) - corpus.labels.begin();
  };
  for (Domain& domain : corpus.domains) {
    for (Row& row : domain.rows) {
      if (study.task == config::tagging_task) {
        std::ranges::transform(words_in(row.label), std::back_inserter(row.tags), number_of);
      } else {
        row.class_number = number_of(row.label);
      }
    }
  }
  return corpus;
}

}  // namespace domsweep::data
