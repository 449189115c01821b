#include "jobs/row_set.hpp"

#include <utility>

#include "domsweep/core/error.hpp"
#include "domsweep/core/wording.hpp"
#include "domsweep/data/splits.hpp"

namespace domsweep::jobs {

RowSet::RowSet(const data::Corpus& corpus, std::size_t domain_index,
               std::vector<data::RowIndex> indices)
    : domain(domain_index), rows(std::move(indices)) {
  Hasher hasher;
  Hasher labels;
  for (const data::RowIndex index : rows) {
    const data::Row& row = corpus.domains[domain].rows[index];
    hasher.add(row.text_digest);
    labels.add(row.passage ? digest_of(row.answers, row.answer.begin, row.answer.end)
                           : digest_of(row.class_number));
  }
  texts = hasher.digest();
  texts_and_labels = digest_of(texts, labels.digest());
}

std::vector<RowSet> pool_shards(const data::Corpus& corpus, std::size_t domain) {
  const std::span pool(corpus.domains[domain].pool);
  std::vector<RowSet> shards;
  for (std::size_t first = 0; first < pool.size(); first += shard_rows) {
    const auto shard = pool.subspan(first, std::min(shard_rows, pool.size() - first));
    shards.emplace_back(corpus, domain, std::vector(shard.begin(), shard.end()));
  }
  return shards;
}

Target Target::of(const data::Corpus& corpus, const config::Split& sizes, std::size_t domain) {
  const data::Domain& own = corpus.domains[domain];
  if (!own.as_target) {
    throw InputError(
        "the target {} has {} usable rows with {} different texts, too few for "
        "split.test = {}, split.dev = {} and split.target_train = {}; lower those, or "
        "name other targets",
        own.name, with_commas(own.tally.usable()), with_commas(own.places.size()), sizes.test,
        sizes.dev, sizes.target_train);
  }
  if (corpus.labels.size() == 1) {
    throw InputError("every row has the label {}; a classifier needs two or more",
                     quote(corpus.labels.front()));
  }

  const std::vector<data::RowIndex>& train = own.as_target->train;
  auto middle = train.begin() + (std::ssize(train) + 1) / 2;
  while (middle != train.end() && own.rows[middle[-1]].place == own.rows[*middle].place) ++middle;
  const auto with_returned = [&](std::vector<data::RowIndex> rows) {
    rows.insert(rows.end(), own.returned.begin(), own.returned.end());
    return RowSet(corpus, domain, std::move(rows));
  };
  Target target{.name = own.name,
                .test = {corpus, domain, own.as_target->test},
                .dev = {corpus, domain, own.as_target->dev},
                .train = {corpus, domain, train},
                .labelled = with_returned(train),
                .half_a = with_returned({train.begin(), middle}),
                .half_b = {corpus, domain, {middle, train.end()}}};

  for (std::size_t other = 0; other < corpus.domains.size(); ++other) {
    if (other == domain) continue;
    std::vector<data::RowIndex> positions = data::pool_positions_for(own, corpus.domains[other]);
    std::vector<data::RowIndex> rows;
    rows.reserve(positions.size());
    for (const data::RowIndex position : positions)
      rows.push_back(corpus.domains[other].pool[position]);
    target.sources.push_back({std::move(positions), {corpus, other, std::move(rows)}});
  }
  return target;
}

void Target::require_sources() const {
  if (sources.empty()) throw InputError("{} is the only domain; add a source", name);
}

std::size_t Target::pool_size() const {
  std::size_t total = 0;
  for (const Source& source : sources) total += source.rows.size();
  return total;
}

}  // namespace domsweep::jobs
