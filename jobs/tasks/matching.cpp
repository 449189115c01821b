#include "jobs/tasks/matching.hpp"

#include <unordered_map>

#include "domsweep/config/method_names.hpp"
#include "domsweep/data/folding.hpp"
#include "jobs/tasks/maps.hpp"
#include "jobs/tasks/scoring.hpp"
#include "jobs/tasks/training.hpp"

namespace domsweep::jobs {
namespace {

using store::field;
using store::Integers;

using BinOf = std::function<std::size_t(const RowRef&)>;

std::vector<std::size_t> count_in_bins(const std::vector<RowRef>& rows, std::size_t bins,
                                       const BinOf& bin_of) {
  std::vector<std::size_t> counts(bins);
  for (const RowRef& row : rows) ++counts[bin_of(row)];
  return counts;
}

RowSet all_inputs(const Materials& materials, const Target& target) {
  std::vector<RowRef> others = target.model_selection.refs();
  std::ranges::copy(target.pool(), std::back_inserter(others));
  return target.labelled.with(materials.corpus, others);
}

acquire::Bins match_inputs(const Materials& materials, const Target& target, std::size_t bins,
                           const BinOf& bin_of) {
  const auto all = count_in_bins(all_inputs(materials, target).refs(), bins, bin_of);
  acquire::Bins found{.shares = {all.begin(), all.end()},
                      .counts = count_in_bins(target.labelled.refs(), bins, bin_of)};
  std::ranges::transform(target.pool(), std::back_inserter(found.offered), bin_of);
  return found;
}

Matching plan_idmr(sweep::TaskGraph& graph, const Materials& materials, const Target& target,
                   std::size_t seed) {
  const config::Study& study = materials.study;
  const std::string kind = study.use == config::Use::order ? study.order.bins : "domains";
  std::vector<std::size_t> domains;
  for (const RowRef& row : target.labelled.refs()) domains.push_back(row.domain);
  Matching matching{
      digest_of(kind, study.order.bin_share, all_inputs(materials, target).texts, domains)};

  if (kind == "clusters") {
    // Those of the target at its start, so that all rounds share them.
    matching.inputs = {
        add_clusters(graph, materials, all_inputs(materials, materials.targets.front()), seed)};
    matching.bins = [&](sweep::Inputs inputs) {
      std::unordered_map<std::int64_t, std::size_t> clusters;
      for (std::size_t i = 0; const std::int64_t id : field<Integers>(*inputs[0], "id"))
        clusters[id] = field<Integers>(*inputs[0], "cluster")[i++];
      return match_inputs(materials, target, cluster_count, [&](const RowRef& row) {
        return clusters.at(row.in(materials.corpus).id());
      });
    };
  } else if (kind == "lengths") {
    matching.bins = [&](sweep::Inputs) {
      const acquire::LengthBins bins = length_bins(materials, target);
      return match_inputs(materials, target, bins.size(), [&](const RowRef& row) {
        return bins.of(lengths_of({&row.in(materials.corpus)}).front());
      });
    };
  } else {
    matching.bins = [&](sweep::Inputs) {
      return match_inputs(materials, target, materials.corpus.domains.size(), &RowRef::domain);
    };
  }
  return matching;
}

/// A pool label is looked at only once its row is picked, unless the variant says otherwise.
Matching plan_odmr(sweep::TaskGraph& graph, const Materials& materials, const Target& target,
                   const RankingRequest& request) {
  const config::Wrapped method = config::unwrap_method(request.method);
  const RowSet reference = method.sees_test_labels()
                               ? target.test
                               : target.train.with(materials.corpus, target.model_selection.refs());
  Matching matching{digest_of(method.wrapper, reference.texts_and_labels,
                              target.labelled.texts_and_labels, target.pool_digest())};
  if (!method.sees_pool_labels()) {
    const sweep::TaskId model = add_model(graph, materials, target.labelled, request.seed);
    for (const Source& source : target.sources)
      matching.inputs.push_back(add_readings(graph, materials, model, source.rows));
  } else {
    // The model's key would have had the number of classes.
    matching.settings = digest_of(matching.settings, materials.corpus.labels.size());
  }

  matching.bins = [&materials, &target, method, reference](sweep::Inputs readings) {
    const std::size_t classes = materials.corpus.labels.size();
    const auto label_of = [&materials](const RowRef& row) {
      return row.in(materials.corpus).class_number;
    };
    acquire::Bins bins{.counts = count_in_bins(target.labelled.refs(), classes, label_of),
                       .reveal = [label_of, pool = target.pool()](std::size_t row) {
                         return label_of(pool[row]);
                       }};
    for (const std::size_t count : count_in_bins(reference.refs(), classes, label_of))
      bins.shares.push_back(static_cast<double>(count) + (method.sees_test_labels() ? 0 : 1));
    if (method.sees_pool_labels())
      std::ranges::transform(target.pool(), std::back_inserter(bins.offered), label_of);
    for (const auto& source : readings)
      std::ranges::copy(field<Integers>(*source, "predictions"), std::back_inserter(bins.offered));
    return bins;
  };
  return matching;
}

}  // namespace

Matching plan_matching(sweep::TaskGraph& graph, const Materials& materials, const Target& target,
                       const RankingRequest& request) {
  return config::unwrap_method(request.method).matches_labels()
             ? plan_odmr(graph, materials, target, request)
             : plan_idmr(graph, materials, target, request.method_seed());
}

std::vector<std::size_t> lengths_of(const Rows& rows) {
  std::vector<std::size_t> lengths(rows.size());
  std::ranges::transform(rows, lengths.begin(), [](const data::Row* row) {
    return data::words_in(text_to_embed(*row, acquire::Embedding::whole)).size();
  });
  return lengths;
}

acquire::LengthBins length_bins(const Materials& materials, const Target& target) {
  return {lengths_of(materials.rows(all_inputs(materials, target))),
          materials.study.order.bin_share};
}

}  // namespace domsweep::jobs
