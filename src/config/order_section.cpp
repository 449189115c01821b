#include "order_section.hpp"

#include "model_section.hpp"

namespace domsweep::config {
namespace {

constexpr std::size_t max_repeats = 1000;
constexpr std::size_t max_steps = 1'000'000;

std::size_t read_count(Section& section, const std::string& key, std::size_t fallback) {
  section.positive(key, fallback);
  return section.at_most(key, fallback, max_repeats);
}

Methods read_order_methods(Section& section, const Study& study, const Catalog::Task& catalog) {
  const toml::node* given = section.find("methods");
  const bool are_none = given != nullptr && section.scalars("methods").empty();
  Names methods = are_none ? Names() : section.list("methods", catalog.order_methods);
  std::erase(methods, "random");  // Every run has it.
  return read_methods(section, "methods", methods, catalog.methods,
                      study.task.has_one_class_a_row());
}

void read_bins(Section& section, const Study& study, Order& order) {
  Names kinds{study.task.of_images() ? "clusters" : "lengths", "domains"};
  if (order.sources.size() > 1) std::ranges::reverse(kinds);
  order.bins = section.choice("bins", kinds);
  order.bin_share = section.value("bin_share", study.task.of_tags() ? 0.13 : 0.08);
  if (order.bin_share <= 0 || order.bin_share > 1)
    section.fail("bin_share",
                 fmt::format("found {}, expected above 0 and up to 1", order.bin_share));
}

}  // namespace

Order read_order(Section& root, const Names& domains, const Study& study,
                 const Catalog::Task& catalog, Use use) {
  const bool written = root.find("order") != nullptr;
  if (!written && use != Use::order) return {};
  Section section = root.section(
      "order", {"target", "sources", "batch", "rounds", "model_selection", "patience", "methods",
                "random_orders", "method_seed", "steps", "greedy_steps", "cooling", "chains",
                "bins", "bin_share", "transfer_seeds", "transfer_models"});
  if (section.find("target") == nullptr && domains.size() > 1)
    section.fail("target", "is missing; name the domain to score on");

  const std::string target = section.choice("target", domains);
  Names others = domains;
  if (domains.size() > 1) std::erase(others, target);

  Order order{.written = written,
              .target = index_of(target, domains),
              .sources = read_domain_list(section, "sources", domains, others),
              .batch = section.positive("batch", 20),
              .rounds = read_count(section, "rounds", 8),
              .model_selection = section.positive("model_selection", 100),
              .patience = section.positive("patience", 20),
              .methods = read_order_methods(section, study, catalog),
              .random_orders = read_count(section, "random_orders", 100),
              .method_seed = section.value<std::size_t>("method_seed", 0),
              .steps = section.at_most("steps", 25'000, max_steps),
              .greedy_steps = section.at_most("greedy_steps", 5000, max_steps),
              .cooling = section.value("cooling", 0.1),
              .chains = read_count(section, "chains", 1)};
  if (order.cooling < 0) section.fail("cooling", "cannot be below 0");
  read_bins(section, study, order);

  if (!section.scalars("transfer_seeds").empty())
    order.transfer_seeds = sorted(section.list<std::size_t>("transfer_seeds", {}));
  if (!section.scalars("transfer_models").empty()) {
    for (const std::string& name : sorted(section.list<std::string>("transfer_models", {}))) {
      order.transfer_models.push_back(
          {.name = resolve_model(section, "transfer_models", name, study.folder, catalog.builtins),
           .has_mc_dropout = false});
    }
  }
  if (use == Use::order) return order;
  // Other jobs validate these keys, but must not act on them.
  order.bins = Order().bins;
  order.transfer_models.clear();
  return order;
}

}  // namespace domsweep::config
