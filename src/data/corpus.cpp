#include "domsweep/data/corpus.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <set>

#include "domain_reader.hpp"
#include "domsweep/core/error.hpp"
#include "domsweep/core/wording.hpp"
#include "domsweep/data/folding.hpp"
#include "domsweep/data/labels.hpp"
#include "domsweep/data/splits.hpp"
#include "idx.hpp"
#include "label_sets.hpp"
#include "selection.hpp"
#include "test_rows.hpp"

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

/// Without this, a misspelt column name would go unnoticed in files that have a default column.
void require_use_of(const config::Column& common, const std::string& role, const Corpus& corpus) {
  if (common.index() == 0) return;
  std::vector<Tally::LayoutUse> uses = corpus.returned.layouts;
  for (const Domain& domain : corpus.domains)
    std::ranges::copy(domain.tally.layouts, std::back_inserter(uses));
  std::set<std::string> unread;
  for (const Tally::LayoutUse& use : uses) {
    for (const Layout::Field& field : use.layout.read) {
      if (field.role == role && field.is_from_columns_section) return;
    }
    unread.insert(use.layout.unread.begin(), use.layout.unread.end());
  }
  const auto* name = std::get_if<std::string>(&common);
  throw InputError(
      "--{0} or columns.{0} is {1}, but no file's {0} was read from such a column; leave it out{2}",
      role, name != nullptr ? quote(*name) : std::to_string(std::get<std::size_t>(common)),
      unread.empty() ? "" : fmt::format(", or name one of {}", fmt::join(unread, ", ")));
}

void require_all_or_no_pairs(const Corpus& corpus) {
  std::array<std::string, 2> first_seen;  // Of a single text, and of a pair.
  for (const Domain& domain : corpus.domains) {
    for (const Row& row : domain.rows) {
      std::string& place = first_seen[row.second_text.empty() ? 0 : 1];
      if (place.empty()) place = domain.location_of(row);
    }
  }
  if (first_seen[0].empty() || first_seen[1].empty()) return;
  throw InputError(
      "{} has one text, but {} has a pair. Set text_pair for the first file or, to read one text "
      "alone, set text for the second",
      first_seen[0], first_seen[1]);
}

}  // namespace

std::string Row::code() const { return fmt::format("r{:016x}", id()); }

bool Row::is_code(std::string_view id) {
  return id.size() == Row().code().size() && id.starts_with('r') &&
         id.find_first_not_of("0123456789abcdef", 1) == std::string_view::npos;
}

Digest Row::identity() const { return passage ? digest_of(place, fold(text)) : place; }

std::string Domain::location_of(const Row& row) const {
  return fmt::format("{}:{}", files[row.file], row.line);
}

bool Domain::has_text_of(const Row& row) const {
  return std::ranges::binary_search(places, row.place.high) ||
         (!returned.empty() && returned_identities.contains(row.identity()));
}

std::vector<std::string> Corpus::labels_scored() const {
  std::vector<std::string> all = labels;
  all.insert(all.end(), test_only_labels.begin(), test_only_labels.end());
  return all;
}

std::vector<std::string> Corpus::spellings_scored() const {
  std::vector<std::string> all = labels_scored();
  std::ranges::copy(spellings, all.begin());
  return all;
}

bool Corpus::has_pairs() const {
  return std::ranges::any_of(domains, [](const Domain& domain) {
    return !domain.rows.empty() && !domain.rows.front().second_text.empty();
  });
}

Corpus load_corpus(const config::Study& study) {
  Corpus corpus = study.takes_returned_labels ? load_for_selection(study) : load_for_study(study);
  require_use_of(study.domains.front().common.text, "text", corpus);
  require_use_of(study.domains.front().common.label, "label", corpus);
  if (study.takes_returned_labels) add_test_rows(study, corpus);
  require_all_or_no_pairs(corpus);
  const auto number_of = [labels = corpus.labels_scored()](std::string_view label) {
    return std::ranges::find(labels, label) - labels.begin();
  };
  for (Domain& domain : corpus.domains) {
    for (Row& row : domain.rows) {
      if (study.task.of_tags()) {
        std::ranges::transform(words_in(row.label), std::back_inserter(row.tags), number_of);
      } else if (study.task.of_label_sets()) {
        std::ranges::transform(labels_of_list(row.label), std::back_inserter(row.classes),
                               number_of);
        std::ranges::sort(row.classes);
      } else {
        row.class_number = number_of(row.label);
      }
    }
  }
  return corpus;
}

}  // namespace domsweep::data
