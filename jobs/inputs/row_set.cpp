#include "jobs/inputs/row_set.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "domsweep/core/error.hpp"
#include "domsweep/core/wording.hpp"
#include "domsweep/data/splits.hpp"

namespace domsweep::jobs {
namespace {

Source make_source(const data::Corpus& corpus, std::size_t domain,
                   std::vector<data::RowIndex> positions) {
  std::vector<data::RowIndex> rows;
  rows.reserve(positions.size());
  for (const data::RowIndex position : positions)
    rows.push_back(corpus.domains[domain].pool[position]);
  return {std::move(positions), {corpus, domain, std::move(rows)}};
}

}  // namespace

RowSet::RowSet(const data::Corpus& corpus, std::size_t domain_index,
               std::vector<data::RowIndex> indices, std::vector<RowRef> others)
    : domain(domain_index), rows(std::move(indices)), acquired(std::move(others)) {
  Hasher hasher;
  Hasher labels;
  for (const RowRef& ref : refs()) {
    const data::Row& row = ref.in(corpus);
    hasher.add(row.text_digest);
    labels.add(row.passage ? digest_of(row.answers, row.answer.begin, row.answer.end)
                           : digest_of(row.class_number));
    if (!row.tags.empty()) labels.add(row.tags);
  }
  texts = hasher.digest();
  texts_and_labels = digest_of(texts, labels.digest());
}

std::vector<RowRef> RowSet::refs() const {
  std::vector<RowRef> all;
  all.reserve(size());
  for (const data::RowIndex row : rows) all.push_back({domain, row});
  all.insert(all.end(), acquired.begin(), acquired.end());
  return all;
}

RowSet RowSet::with(const data::Corpus& corpus, std::span<const RowRef> more) const {
  std::vector<RowRef> others = acquired;
  others.insert(others.end(), more.begin(), more.end());
  return {corpus, domain, rows, std::move(others)};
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

Target Target::of(const data::Corpus& corpus, const config::Study& study, std::size_t domain) {
  const config::Split& sizes = study.split;
  const bool in_order = study.use == config::Use::order;
  const data::Domain& own = corpus.domains[domain];
  if (!own.as_target) {
    throw InputError(
        "the target {} has {} usable rows with {} different texts, too few for "
        "split.test = {}, split.dev = {} and split.target_train = {}{}; lower those, or "
        "name other targets",
        own.name, with_commas(own.tally.usable()), with_commas(own.places.size()), sizes.test,
        sizes.dev, sizes.target_train,
        in_order ? fmt::format(", with order.model_selection = {}", sizes.model_selection) : "");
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
                .half_b = {corpus, domain, {middle, train.end()}},
                .model_selection = {corpus, domain, own.as_target->model_selection}};

  for (std::size_t other = 0; other < corpus.domains.size(); ++other) {
    if (in_order ? std::ranges::binary_search(study.order.sources, other) : other != domain)
      target.sources.push_back(
          make_source(corpus, other, data::pool_positions_for(own, corpus.domains[other])));
  }
  return target;
}

Target Target::after(const data::Corpus& corpus, std::span<const Pick> picked) const {
  Target later = *this;
  std::vector<RowRef> rows;
  std::vector<std::set<data::RowIndex>> gone(sources.size());
  for (const Pick& pick : picked) {
    rows.push_back(row_at(pick));
    gone[pick.source].insert(sources[pick.source].pool_positions[pick.position]);
  }
  later.labelled = labelled.with(corpus, rows);
  later.half_a = half_a.with(corpus, rows);
  for (std::size_t source = 0; source < sources.size(); ++source) {
    std::vector<data::RowIndex> left = sources[source].pool_positions;
    std::erase_if(left, [&](data::RowIndex position) { return gone[source].contains(position); });
    later.sources[source] = make_source(corpus, sources[source].rows.domain, std::move(left));
  }
  return later;
}

std::vector<Pick> Target::picks() const {
  std::vector<Pick> all;
  for (std::size_t source = 0; source < sources.size(); ++source) {
    for (std::size_t position = 0; position < sources[source].rows.size(); ++position)
      all.push_back({source, position});
  }
  return all;
}

std::vector<RowRef> Target::pool() const {
  std::vector<RowRef> all;
  for (const Source& source : sources)
    std::ranges::copy(source.rows.refs(), std::back_inserter(all));
  return all;
}

Digest Target::pool_digest() const {
  Hasher hasher;
  for (const Source& source : sources) hasher.add(source.rows.texts_and_labels);
  return hasher.digest();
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
