#include "selection.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "domain_reader.hpp"
#include "domsweep/core/error.hpp"
#include "domsweep/core/wording.hpp"
#include "domsweep/data/labels.hpp"
#include "domsweep/data/splits.hpp"

namespace domsweep::data {
namespace {

/// The config's own if it gives some that fit, so that a study's test rows stay unseen.
config::Split sizes_for_target(const config::Study& study, std::size_t rows) {
  config::Split sizes = study.split;
  sizes.pool = 0;
  if (sizes.target_train <= rows && sizes.target_train + sizes.dev + sizes.test <= rows)
    return sizes;
  const auto dev = static_cast<std::size_t>(study.select.holdout * static_cast<double>(rows));
  return {.target_train = config::all_the_rest, .dev = dev, .test = 0, .pool = 0};
}

void drop_repeats_from_pools(std::span<Domain> domains) {
  std::unordered_set<Digest> seen;
  for (Domain& domain : domains) {
    domain.tally.offered_already = std::erase_if(domain.pool, [&](RowIndex row) {
      return !seen.insert(domain.rows[row].identity()).second;
    });
  }
}

Originals index_by_code(std::span<const Domain> domains) {
  Originals originals;
  for (const Domain& domain : domains) {
    for (const RowIndex row : domain.pool)
      originals.emplace(domain.rows[row].code(), &domain.rows[row]);
  }
  return originals;
}

std::string where(const Domain& domain, const Row& row) {
  return fmt::format("{}:{}", domain.files[row.file], row.line);
}

/// In an order that depends on neither the files nor the rounds that they came in.
void join_target(Domain& returned, Domain& target) {
  std::map<Digest, Row> rows;
  for (const Row& row : returned.rows) {
    const auto earlier = rows.find(row.identity());
    if (earlier != rows.end() && earlier->second.label != row.label) {
      throw InputError("{} labels {} as {}, but {} as {}; correct one of them",
                       where(returned, earlier->second), quote(row.text),
                       quote(earlier->second.label), where(returned, row), quote(row.label));
    }
    if (earlier != rows.end() || target.has_text_of(row)) {
      ++returned.tally.labelled_already;
    } else {
      rows.emplace(row.identity(), row);
    }
  }
  for (auto& [identity, row] : rows) {
    target.returned.push_back(static_cast<RowIndex>(target.rows.size()));
    target.returned_identities.insert(identity);
    row.file += static_cast<std::uint32_t>(target.files.size());
    target.rows.push_back(std::move(row));
  }
  target.files.insert(target.files.end(), returned.files.begin(), returned.files.end());
}

}  // namespace

Corpus load_for_selection(const config::Study& study) {
  Corpus corpus;
  for (const config::Domain& settings : study.domains) {
    Domain& domain = corpus.domains.emplace_back(read_domain(settings, study));
    const config::Split as_source{.target_train = 0, .dev = 0, .test = 0, .pool = study.split.pool};
    order_and_split(domain, settings.labels == config::Labels::ignored
                                ? as_source
                                : sizes_for_target(study, domain.rows.size()));
  }
  drop_repeats_from_pools(corpus.domains);
  Domain& target = corpus.domains[study.select.target];
  corpus.labels = settle_labels({&target, 1}, study);
  if (study.select.labelled.paths.empty()) return corpus;

  Domain returned = read_domain(study.select.labelled, study, index_by_code(corpus.domains));
  require_among(returned, corpus.labels);
  join_target(returned, target);
  corpus.returned = returned.tally;
  return corpus;
}

}  // namespace domsweep::data
