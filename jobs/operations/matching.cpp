#include "jobs/operations/matching.hpp"

#include <unordered_map>

#include "jobs/learn/sentence_model.hpp"

namespace domsweep::jobs {
namespace {

using Numbers = std::vector<std::size_t>;

Numbers count_in_bins(std::span<const std::size_t> rows, std::size_t bins) {
  Numbers counts(bins);
  for (const std::size_t bin : rows) ++counts[bin];
  return counts;
}

Numbers classes_in(const RowList& rows) {
  const std::vector<std::int64_t> classes = classes_of(rows);
  return {classes.begin(), classes.end()};
}

Numbers by_domain(const MatchInputs& matching, const Pool& pool) {
  const std::size_t target = matching.labelled_domains.front();
  Numbers bins = matching.labelled_domains;
  bins.resize(matching.all.size() - inputs_of(pool).size(), target);
  for (std::size_t source = 0; source < pool.size(); ++source) {
    const std::size_t usual = source < target ? source : source + 1;
    bins.insert(bins.end(), pool[source].size(),
                matching.source_domains ? (*matching.source_domains)[source] : usual);
  }
  return bins;
}

Numbers by_length(const MatchInputs& matching) {
  Numbers lengths = lengths_of(matching.all.inputs());
  const acquire::LengthBins bins(lengths, matching.most_share);
  for (std::size_t& length : lengths) length = bins.of(length);
  return lengths;
}

Numbers by_cluster(const Texts& rows, const Cluster::Result& found) {
  std::unordered_map<std::int64_t, std::size_t> clusters;
  for (std::size_t i = 0; const std::int64_t id : found.ids()) clusters[id] = found.clusters()[i++];
  Numbers bins;
  for (const std::int64_t id : rows.ids()) bins.push_back(clusters.at(id));
  return bins;
}

}  // namespace

acquire::Bins MatchInputs::bins(const Pool& pool, const Context& context) const {
  const Numbers of_rows = [&] {
    if (clusters) return by_cluster(all, context[*clusters]);
    return binned_by == "lengths" ? by_length(*this) : by_domain(*this, pool);
  }();
  const std::size_t count = std::ranges::max(of_rows) + 1;
  const Numbers shares = count_in_bins(of_rows, count);
  return {.shares = {shares.begin(), shares.end()},
          .counts = count_in_bins(std::span(of_rows).first(labelled_domains.size()), count),
          .offered = {of_rows.end() - std::ssize(inputs_of(pool)), of_rows.end()}};
}

acquire::Bins MatchLabels::bins(const Pool& /*texts*/, const Context& context) const {
  const Numbers truth = classes_in(pool.all());
  acquire::Bins found{.counts = count_in_bins(classes_in(labelled.list()), classes),
                      .offered = predicted.empty() ? truth : Numbers(),
                      .reveal = [truth](std::size_t row) { return truth[row]; }};
  for (const std::size_t count : count_in_bins(classes_in(reference.list()), classes))
    found.shares.push_back(static_cast<double>(count) + (variant.sees_test_labels() ? 0 : 1));
  for (const Planned<Predict>& source : predicted)
    std::ranges::copy(context[source].predictions(), std::back_inserter(found.offered));
  return found;
}

}  // namespace domsweep::jobs
