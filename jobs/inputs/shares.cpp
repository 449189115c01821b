#include "jobs/inputs/shares.hpp"

#include "jobs/inputs/method_needs.hpp"

namespace domsweep::jobs {
namespace {

using acquire::Shares;

std::vector<std::int64_t> ids_seen(const store::Record& results, const std::string& target) {
  const auto examples = [&](std::string_view name) -> const store::Integers& {
    const std::string key = fmt::format("search/examples/{}/{}", store::escape_name(target), name);
    return store::field<store::Integers>(results, key.c_str());
  };
  std::vector<std::int64_t> ids;
  for (const char* split : {"train", "dev"}) {
    for (const std::int64_t row : examples(split)) ids.push_back(examples("id").at(row));
  }
  std::ranges::sort(ids);
  return ids;
}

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

bool needs_search(std::span<const std::string> methods) {
  return any_needs(methods, [](const auto& needs) { return needs.shares == Shares::searched; });
}

std::map<std::string, config::Searched> read_search(const Output& output) {
  std::map<std::string, config::Searched> all;
  const store::Record results = output.gather();
  const Table picks = Table::from(results, "search/picks");
  for (const Table::Row& row : picks.rows()) {
    const auto& target = std::get<std::string>(picks.cell(row, "target"));
    all[target].ids_seen = ids_seen(results, target);
    for (const auto& source : store::field<std::vector<std::string>>(results, "search/domains")) {
      all[target].shares[source] =
          static_cast<double>(std::get<std::int64_t>(picks.cell(row, "n_" + source)));
    }
  }
  return all;
}

std::vector<double> shares_for(Shares kind, const config::Study& study, const data::Corpus& corpus,
                               const Target& target) {
  std::vector<double> shares(target.sources.size(), 1);
  if (kind == Shares::even) return shares;
  const auto& by_name =
      kind == Shares::given ? study.shares : searched_shares(study, corpus, target);
  std::ranges::transform(target.sources, shares.begin(), [&](const Source& source) {
    const auto found = by_name.find(corpus.domains[source.rows.domain].name);
    return found == by_name.end() ? 0 : found->second;
  });
  if (std::ranges::max(shares) > 0) return shares;
  throw InputError("no source of {} has a share; {}", target.name,
                   kind == Shares::given ? "give some under [shares]" : "run the search again");
}

void require_shares(std::span<const std::string> methods, const config::Study& study,
                    const data::Corpus& corpus, const Target& target) {
  for (const Shares kind : {Shares::given, Shares::searched}) {
    if (any_needs(methods, [&](const auto& needs) { return needs.shares == kind; }))
      shares_for(kind, study, corpus, target);
  }
}

}  // namespace domsweep::jobs
