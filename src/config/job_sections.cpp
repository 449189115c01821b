#include "job_sections.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "domsweep/core/method_name.hpp"

namespace domsweep::config {
namespace {

using Sizes = std::vector<std::size_t>;

constexpr std::size_t max_distance_rows = 10'000;
constexpr std::size_t max_fast_trials = 1000;
constexpr std::size_t max_fresh_seeds = 1000;

using RankingFiles = std::map<std::string, std::filesystem::path>;

RankingFiles read_rankings(Section& root, const Names& taken, const std::filesystem::path& folder) {
  RankingFiles files;
  if (root.find("rankings") == nullptr) return files;
  Section section = root.section("rankings", {});
  for (const std::string& name : section.keys()) {
    if (!is_free_method_name(name, taken))
      section.fail(name, "a ranking needs a name that no method has, of letters, digits, - and _");
    files[name] = folder / section.value<std::string>(name, "");
  }
  return files;
}

void mark_imported(MethodExpression& method, const RankingFiles& files, RankingFiles& used) {
  method.is_imported = files.contains(method.name);
  if (method.is_imported) used[method.name] = files.at(method.name);
  for (MethodExpression& part : method.parts) mark_imported(part, files, used);
}

}  // namespace

std::size_t index_of(const std::string& name, const Names& domains) {
  return std::ranges::find(domains, name) - domains.begin();
}

Sizes read_domain_list(Section& section, const std::string& key, const Names& domains,
                       const Names& fallback) {
  Sizes indices;
  for (const std::string& name : section.choices(key, domains, fallback))
    indices.push_back(index_of(name, domains));
  return sorted(indices);
}

Grid read_grid(Section& root, const Names& domains, const Catalog::Task& catalog,
               const std::filesystem::path& folder) {
  const bool written = root.find("grid") != nullptr;
  Section section = root.section("grid", {"targets", "methods", "budgets", "strategy",
                                          "domains_or_examples", "distance_rows"});
  const RankingFiles files = read_rankings(root, catalog.methods, folder);
  Names known = catalog.methods;
  Names usual = catalog.grid_methods;
  for (Names* names : {&known, &usual})
    std::ranges::copy(files | std::views::keys, std::back_inserter(*names));
  Names methods = section.list("methods", usual);
  std::erase(methods, "none");  // Every grid has it.
  Grid grid{.written = written,
            .targets = read_domain_list(section, "targets", domains, domains),
            .methods = read_methods(section, "methods", methods, known),
            .budgets = sorted(section.positives("budgets", Sizes{8000, 18000, 28000})),
            .domains_or_examples = section.scalars("domains_or_examples").empty()
                                       ? Names()
                                       : section.choices("domains_or_examples", methods, {}),
            .distance_rows = section.at_most("distance_rows", 3000, max_distance_rows),
            .races = section.choice("strategy", {"full", "race"}) == "race"};
  for (MethodExpression& method : grid.methods) mark_imported(method, files, grid.rankings);
  return grid;
}

Search read_search(Section& root, const Names& domains) {
  const bool written = root.find("search") != nullptr;
  Section section = root.section("search", {"targets", "budget", "increment", "draws", "strategy",
                                            "trials", "finalists", "fresh_seeds"});

  Search search{.written = written,
                .targets = read_domain_list(section, "targets", domains, domains),
                .budget = section.positive("budget", 8000),
                .increment = section.positive("increment", 2000),
                .fresh_draws = section.choice("draws", {"shared", "fresh"}) == "fresh",
                .fast = section.choice("strategy", {"exhaustive", "fast"}) == "fast",
                .trials = section.at_most("trials", 0, max_fast_trials),
                .finalists = section.positive("finalists", 2),
                .fresh_seeds = section.at_most("fresh_seeds", 5, max_fresh_seeds)};
  if (search.fresh_seeds == 1)
    section.fail(
        "fresh_seeds",
        "found 1, but a confidence interval needs 2 or more; 0 skips retraining the finalists");
  if (search.budget % search.increment != 0) {
    section.fail("increment", fmt::format("found {}, which does not divide the budget of {}",
                                          search.increment, search.budget));
  }
  return search;
}

Published read_published(Section& root) {
  if (root.find("published") == nullptr) return {};
  Section section = root.section(
      "published", {"source", "notes", "gain", "optimal", "mean", "single", "method", "quality"});
  Published published{.source = section.value<std::string>("source", ""),
                      .notes = section.scalars("notes")};
  for (const std::string& name : section.keys()) {
    if (name == "source" || name == "notes") continue;
    Section table = section.section(name, {});
    for (const std::string& key : table.keys())
      published.figures[{name, key}] = table.value(key, 0.0);
  }
  return published;
}

std::map<std::string, double> read_shares(Section& root, const Names& domains) {
  std::map<std::string, double> shares;
  if (root.find("shares") == nullptr) return shares;
  Section section = root.section("shares", domains);
  for (const std::string& name : section.keys()) {
    shares[name] = section.value(name, 0.0);
    if (shares[name] < 0) section.fail(name, "a share cannot be below 0");
  }
  return shares;
}

}  // namespace domsweep::config
