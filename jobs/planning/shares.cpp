#include "jobs/planning/shares.hpp"

namespace domsweep::jobs {
namespace {

using acquire::Shares;

const std::map<std::string, double>& searched_shares(const config::Study& study,
                                                     const data::Corpus& corpus,
                                                     const Target& target) {
  if (!study.searched.contains(target.name)) {
    throw InputError("the method search needs a finished search for {} in the same --out",
                     target.name);
  }
  const config::Searched& searched = study.searched.at(target.name);
  for (const data::RowIndex row : target.test.rows) {
    const std::int64_t id = corpus.domains[target.test.domain].rows[row].id();
    if (!std::ranges::binary_search(searched.ids_seen, id)) continue;
    throw InputError("the search for {} saw rows that are now for testing; run it with this split",
                     target.name);
  }
  return searched.shares;
}

}  // namespace

bool needs_search(MethodList methods) {
  return any_needs(methods, [](const auto& needs) { return needs.shares == Shares::searched; });
}

std::vector<double> shares_for(Shares kind, const config::Study& study, const data::Corpus& corpus,
                               const Target& target) {
  std::vector<double> shares(target.sources.size(), 1);
  if (kind == Shares::even) return shares;
  const auto& by_name =
      kind == Shares::given ? study.shares : searched_shares(study, corpus, target);
  std::ranges::transform(target.sources, shares.begin(), [&](const RowSet& source) {
    const auto found = by_name.find(corpus.domains[source.domain].name);
    return found == by_name.end() ? 0 : found->second;
  });
  if (std::ranges::max(shares) > 0) return shares;
  throw InputError("no source of {} has a share; {}", target.name,
                   kind == Shares::given ? "give some under [shares]" : "run the search again");
}

void require_shares(MethodList methods, const config::Study& study, const data::Corpus& corpus,
                    const Target& target) {
  for (const Shares kind : {Shares::given, Shares::searched}) {
    if (any_needs(methods, [&](const auto& needs) { return needs.shares == kind; }))
      shares_for(kind, study, corpus, target);
  }
}

}  // namespace domsweep::jobs
