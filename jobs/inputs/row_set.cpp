#include "jobs/inputs/row_set.hpp"

#include <algorithm>
#include <functional>
#include <set>
#include <utility>

#include "domsweep/core/error.hpp"
#include "domsweep/core/wording.hpp"
#include "domsweep/data/splits.hpp"

namespace domsweep::jobs {
namespace {

RowList look_up(const data::Corpus& corpus, std::size_t domain,
                std::span<const data::RowIndex> rows, std::span<const RowRef> others) {
  RowList found;
  found.reserve(rows.size() + others.size());
  for (const data::RowIndex row : rows) found.push_back(&corpus.domains[domain].rows[row]);
  for (const RowRef& other : others) found.push_back(&other.in(corpus));
  return found;
}

RowSet offered_by(const data::Corpus& corpus, std::size_t source, const data::Domain& target) {
  std::vector<data::RowIndex> rows = data::pool_positions_for(target, corpus.domains[source]);
  for (data::RowIndex& position : rows) position = corpus.domains[source].pool[position];
  return {corpus, source, std::move(rows)};
}

/// Each file of returned labels is one round. Those directly in the output folder come last.
std::vector<RowSet> rounds_of(const data::Corpus& corpus, std::size_t target,
                              const std::filesystem::path& folder) {
  const data::Domain& own = corpus.domains[target];
  std::map<std::pair<bool, std::uint32_t>, std::vector<data::RowIndex>> by_file;
  for (const data::RowIndex row : own.returned) {
    const std::uint32_t file = own.rows[row].file;
    const std::filesystem::path path = own.files[file];
    by_file[{path == folder / path.filename(), file}].push_back(row);
  }
  std::vector<RowSet> rounds;
  rounds.reserve(by_file.size());
  for (auto& [file, rows] : by_file) rounds.emplace_back(corpus, target, std::move(rows));
  return rounds;
}

}  // namespace

RowSet::RowSet(const data::Corpus& corpus, std::size_t domain_index,
               std::vector<data::RowIndex> indices, std::vector<RowRef> others)
    : LabelledRows(look_up(corpus, domain_index, indices, others)),
      domain(domain_index),
      rows(std::move(indices)),
      acquired(std::move(others)) {}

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
  const data::Domain& own = corpus.domains[domain];
  // The shortlist changes from round to round, so it shares no shard with the sample.
  const auto shortlist =
      std::ranges::partition_point(own.pool, std::bind_front(&data::Domain::is_sampled, &own));
  std::vector<RowSet> shards;
  for (const auto part : {std::span(own.pool.begin(), shortlist), {shortlist, own.pool.end()}}) {
    for (std::size_t first = 0; first < part.size(); first += shard_rows) {
      const auto shard = part.subspan(first, std::min(shard_rows, part.size() - first));
      shards.emplace_back(corpus, domain, std::vector(shard.begin(), shard.end()));
    }
  }
  return shards;
}

Target Target::of(const data::Corpus& corpus, const config::Study& study, std::size_t domain) {
  const config::Split& sizes = study.split;
  const data::Domain& own = corpus.domains[domain];
  if (!own.as_target) {
    throw InputError(
        "the target {} has {} usable rows with {} different texts, too few for "
        "split.test = {}, split.dev = {} and split.target_train = {}{}; lower those, or "
        "name other targets",
        own.name, with_commas(own.tally.usable()), with_commas(own.places.size()), sizes.test,
        sizes.dev, sizes.target_train,
        sizes.model_selection > 0
            ? fmt::format(", with order.model_selection = {}", sizes.model_selection)
            : "");
  }

  const std::vector<data::RowIndex>& train = own.as_target->train;
  const RowSet whole(corpus, domain, train);
  const auto middle = train.begin() + static_cast<std::ptrdiff_t>(whole.texts().first_half_size());
  const auto with_returned = [&](std::vector<data::RowIndex> rows) {
    rows.insert(rows.end(), own.returned.begin(), own.returned.end());
    return RowSet(corpus, domain, std::move(rows));
  };
  Target target{.name = own.name,
                .test = {corpus, domain, own.as_target->test},
                .dev = {corpus, domain, own.as_target->dev},
                .train = whole,
                .labelled = with_returned(train),
                .half_a = with_returned({train.begin(), middle}),
                .half_b = {corpus, domain, {middle, train.end()}},
                .model_selection = {corpus, domain, own.as_target->model_selection},
                .spare = offered_by(corpus, corpus.unlabelled.value_or(domain), own)};

  target.rounds = rounds_of(corpus, domain, study.select.output_folder);
  for (std::size_t other = 0; other < corpus.domains.size(); ++other) {
    if (study.sources ? std::ranges::binary_search(*study.sources, other) : other != domain)
      target.sources.push_back(offered_by(corpus, other, own));
  }
  if (!study.takes_returned_labels) target.require_two_classes(corpus);
  return target;
}

Target Target::after(const data::Corpus& corpus, std::span<const Pick> picked) const {
  Target later = *this;
  std::vector<RowRef> rows;
  std::vector<std::set<data::RowIndex>> gone(sources.size());
  for (const Pick& pick : picked) {
    rows.push_back(row_at(pick));
    gone[pick.source].insert(rows.back().row);
  }
  later.labelled = labelled.with(corpus, rows);
  if (!rows.empty())
    later.rounds.emplace_back(corpus, train.domain, std::vector<data::RowIndex>(), rows);
  later.half_a = half_a.with(corpus, rows);
  for (std::size_t source = 0; source < sources.size(); ++source) {
    std::vector<data::RowIndex> left = sources[source].rows;
    std::erase_if(left, [&](data::RowIndex row) { return gone[source].contains(row); });
    later.sources[source] = {corpus, sources[source].domain, std::move(left)};
  }
  return later;
}

Pool Target::pool() const {
  Pool texts;
  for (const RowSet& source : sources) texts.push_back(source.texts());
  return texts;
}

LabelledPool Target::labelled_pool() const {
  return LabelledPool({sources.begin(), sources.end()});
}

std::vector<RowRef> Target::pool_refs() const {
  std::vector<RowRef> all;
  for (const RowSet& source : sources) std::ranges::copy(source.refs(), std::back_inserter(all));
  return all;
}

void Target::require_two_classes(const data::Corpus& corpus) const {
  if (labelled.size() == 0)
    throw InputError("no row has a label yet; run `select`, and fill in its selection");
  if (corpus.labels.empty() && !labelled.list().front()->passage)
    throw InputError("no row has any of the labels yet; label more rows");
  if (corpus.labels.size() == 1) {
    throw InputError("every row has the label {}; a classifier needs two or more",
                     quote(corpus.labels.front()));
  }
}

void Target::require_sources() const {
  if (sources.empty()) throw InputError("{} is the only domain; add a source", name);
}

std::size_t Target::pool_size() const {
  std::size_t total = 0;
  for (const RowSet& source : sources) total += source.size();
  return total;
}

}  // namespace domsweep::jobs
