#include "jobs/tasks/mixture.hpp"

#include "domsweep/core/random.hpp"

namespace domsweep::jobs {
namespace {

std::vector<Pick> draw(const Target& target, const Mixture& mixture, std::uint64_t seed) {
  std::vector<Pick> picks;
  for (std::size_t source = 0; source < mixture.size(); ++source) {
    const RowSet& rows = target.sources[source].rows;
    const std::vector<std::size_t> order = Random("mixture", seed).permutation(rows.size());
    for (std::size_t i = 0; i < mixture[source]; ++i) picks.push_back({source, order[i]});
  }
  return picks;
}

}  // namespace

std::vector<sweep::TaskId> add_mixture_trials(sweep::TaskGraph& graph, const Materials& materials,
                                              const Target& target, const Mixture& mixture,
                                              const std::string& title, std::size_t seed) {
  // A source with no share is not in the key, so adding or changing it spares this mixture.
  Hasher shares;
  double flops = 0;
  for (std::size_t source = 0; source < mixture.size(); ++source) {
    if (mixture[source] == 0) continue;
    const RowSet& rows = target.sources[source].rows;
    shares.add(digest_of(rows.texts_and_labels, mixture[source]));
    flops += materials.flops(rows.domain, mixture[source]);
  }
  // Prefixes of one order per source and seed lower the noise between mixtures.
  const std::uint64_t order_seed =
      materials.study.search.fresh_draws ? digest_of(seed, shares.digest()).low : seed;
  return add_trials(graph, materials, target, seed,
                    {.title = title,
                     .settings = digest_of(shares.digest(), order_seed),
                     .forward_flops = flops,
                     .pick = [&target, mixture, order_seed](sweep::Inputs) {
                       return draw(target, mixture, order_seed);
                     }});
}

}  // namespace domsweep::jobs
