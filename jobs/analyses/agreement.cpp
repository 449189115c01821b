#include <algorithm>

#include "domsweep/stats/summaries.hpp"
#include "jobs/analyses/diagnostics.hpp"
#include "jobs/planning/method_needs.hpp"

namespace domsweep::jobs {

Table analyse_agreement(const config::Study& study,
                        std::span<const std::vector<double>> agreements) {
  struct Pair {
    std::string family;
    std::string method;
    std::string other;
    double tau;
  };
  const config::Methods& methods = study.grid.methods;
  std::vector<Pair> pairs;
  std::map<std::string, std::vector<double>> within_family;
  for (std::size_t entry = 0; entry < methods.size() * methods.size(); ++entry) {
    std::vector<double> taus;
    for (const std::vector<double>& agreement : agreements) {
      if (!std::isnan(agreement[entry])) taus.push_back(agreement[entry]);
    }
    if (taus.empty()) continue;
    const auto& method = methods[entry / methods.size()];
    const auto& other = methods[entry % methods.size()];
    const Pair& pair =
        pairs.emplace_back(family_of(method), method.name, other.name, stats::mean(taus));
    if (pair.family == family_of(other)) within_family[pair.family].push_back(pair.tau);
  }
  std::ranges::stable_sort(pairs, {}, &Pair::family);

  Table table({"family", "method", "other", "tau", "scaled"});
  for (const auto& [family, method, other, tau] : pairs) {
    double scaled = blank;
    if (within_family.contains(family)) {
      const auto [least, greatest] = std::ranges::minmax(within_family[family]);
      if (rounded(least) < rounded(greatest)) scaled = (tau - least) / (greatest - least);
    }
    table.add_rounded({family, method, other, tau, scaled});
  }
  return table;
}

}  // namespace domsweep::jobs
