#include "job_sections.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "domain_section.hpp"
#include "domsweep/core/wording.hpp"

namespace domsweep::config {
namespace {

using Sizes = std::vector<std::size_t>;

constexpr std::size_t max_distance_rows = 10'000;
constexpr std::size_t max_fast_trials = 1000;
constexpr std::size_t max_fresh_seeds = 1000;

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

Grid read_grid(Section& root, const Names& domains, const Catalog::Task& catalog) {
  const bool written = root.find("grid") != nullptr;
  Section section = root.section(
      "grid", {"targets", "methods", "budgets", "domains_or_examples", "distance_rows"});
  Names methods = section.list("methods", catalog.grid_methods);
  std::erase(methods, "none");  // Every grid has it.
  return {.written = written,
          .targets = read_domain_list(section, "targets", domains, domains),
          .methods = read_methods(section, "methods", methods, catalog.methods),
          .budgets = sorted(section.positives("budgets", Sizes{8000, 18000, 28000})),
          .domains_or_examples = section.scalars("domains_or_examples").empty()
                                     ? Names()
                                     : section.choices("domains_or_examples", methods, {}),
          .distance_rows = section.at_most("distance_rows", 3000, max_distance_rows)};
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
    section.fail("fresh_seeds", "an interval needs 2 or more; 0 retrains no finalist");
  if (search.budget % search.increment != 0) {
    section.fail("increment", fmt::format("found {}, which does not divide the budget of {}",
                                          search.increment, search.budget));
  }
  return search;
}

Published read_published(Section& root) {
  if (root.find("published") == nullptr) return {};
  Section section = root.section(
      "published", {"source", "gain", "optimal", "mean", "single", "method", "quality"});
  Published published{.source = section.value<std::string>("source", "")};
  for (const std::string& name : section.keys()) {
    if (name == "source") continue;
    Section table = section.section(name, {});
    for (const std::string& key : table.keys())
      published.figures[{name, key}] = table.value(key, 0.0);
  }
  return published;
}

Select read_select(Section& root, const Names& domains, const Study& study,
                   const Catalog& catalog) {
  if (root.find("select") == nullptr && !study.takes_returned_labels) return {};
  Section section = root.section(
      "select", {"target", "method", "budget", "holdout", "labelled", "test", "new_labels"});
  if (study.task.of_images()) root.fail("task", "`select` and `train` are for texts");
  if (section.find("target") == nullptr)
    section.fail("target",
                 "is missing; name the domain that has your labels, or give \"\" if you have none");
  const Catalog::Task& task = catalog.tasks.at(study.task.name);
  const bool has_target = section.optional<std::string>("target") != "";
  Select select{
      .written = true,
      .target = has_target ? index_of(section.choice("target", domains), domains) : domains.size(),
      .method = read_methods(section, "method", {section.value("method", task.select_method)},
                             task.methods)
                    .front(),
      .budget = section.positive("budget", 500)};
  select.new_labels = section.scalars("new_labels");
  select.labelled.task = study.task;
  if (section.find("labelled") != nullptr)
    select.labelled =
        read_domain(section, "labelled", study.folder, study.task, catalog, Labels::returned);
  select.labelled.labels = Labels::returned;
  if (section.find("test") != nullptr) {
    select.test = read_domain(section, "test", study.folder, study.task, catalog);
    select.test->section = "select";
  }
  return select;
}

double read_holdout(Section& root, const Study& study, const Catalog::Task& catalog) {
  const bool method_needs_dev =
      std::ranges::any_of(study.select.method.leaves(), [&](const std::string& leaf) {
        return std::ranges::count(catalog.methods_that_need_dev, leaf) > 0;
      });
  const bool is_cross_validated =
      study.train.recipe == Recipe::automatic && study.task.has_one_class_a_row();
  const bool has_other_score = is_cross_validated || study.select.test;
  const bool needs_dev = method_needs_dev || study.train.settings.size() > 1 || !has_other_score;
  Section section = root.section("select", {});
  const double share = section.value("holdout", needs_dev ? 0.2 : 0);
  if (share >= 0 && share < 1) return share;
  section.fail("holdout", fmt::format("found {}, expected 0 to below 1", share));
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
