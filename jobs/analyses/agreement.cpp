#include <algorithm>

#include "domsweep/stats/summaries.hpp"
#include "jobs/analyses/diagnostics.hpp"

namespace domsweep::jobs {

Table analyse_agreement(const config::Study& study, std::span<const store::Record> agreements) {
  struct Pair {
    const acquire::Method* method;
    const acquire::Method* other;
    double tau;
  };
  const std::vector<std::string>& names = study.grid.methods;
  std::vector<Pair> pairs;
  std::map<std::string, std::vector<double>> within_family;
  for (std::size_t entry = 0; entry < names.size() * names.size(); ++entry) {
    std::vector<double> taus;
    for (const store::Record& agreement : agreements) {
      const double tau = store::field<std::vector<double>>(agreement, "tau")[entry];
      if (!std::isnan(tau)) taus.push_back(tau);
    }
    if (taus.empty()) continue;
    const Pair& pair =
        pairs.emplace_back(&acquire::method_named(names[entry / names.size()]),
                           &acquire::method_named(names[entry % names.size()]), stats::mean(taus));
    if (pair.method->family == pair.other->family)
      within_family[pair.method->family].push_back(pair.tau);
  }
  std::ranges::stable_sort(pairs, {}, [](const Pair& pair) { return pair.method->family; });

  Table table({"family", "method", "other", "tau", "scaled"});
  for (const auto& [method, other, tau] : pairs) {
    double scaled = blank;
    if (within_family.contains(method->family)) {
      const auto [least, greatest] = std::ranges::minmax(within_family[method->family]);
      if (rounded(least) < rounded(greatest)) scaled = (tau - least) / (greatest - least);
    }
    table.add_rounded({method->family, method->name, other->name, tau, scaled});
  }
  return table;
}

}  // namespace domsweep::jobs
