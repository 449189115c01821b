#include "domsweep/config/study.hpp"

#include <algorithm>
#include <sstream>

#include "cluster_sections.hpp"
#include "document.hpp"
#include "domain_section.hpp"
#include "domsweep/core/error.hpp"
#include "domsweep/core/files.hpp"
#include "domsweep/core/wording.hpp"
#include "section.hpp"

namespace domsweep::config {
namespace {

using Sizes = std::vector<std::size_t>;
using Names = std::vector<std::string>;

constexpr std::size_t max_settings = 1000;
constexpr std::size_t max_distance_rows = 10'000;
constexpr std::size_t max_fresh_seeds = 1000;

template <class T>
std::vector<T> sorted(std::vector<T> values) {
  std::ranges::sort(values);
  return values;
}

std::size_t read_at_most(Section& section, const std::string& key, std::size_t fallback,
                         std::size_t limit) {
  const std::size_t value = section.value(key, fallback);
  if (value > limit)
    section.fail(key, fmt::format("found {}, and the limit is {}", value, with_commas(limit)));
  return value;
}

Split read_split(Section section) {
  const Split defaults;
  return {.seed = section.value("seed", defaults.seed),
          .target_train = section.positive("target_train", defaults.target_train),
          .dev = section.positive("dev", defaults.dev),
          .test = section.positive("test", defaults.test),
          .pool = section.positive("pool", defaults.pool)};
}

Model read_model(Section section, const fs::path& folder, const std::string& fallback,
                 const std::string& builtin) {
  Model model{.name = section.value("name", fallback),
              .max_length = section.optional<std::size_t>("max_length"),
              .dropout = section.optional<double>("dropout")};
  if (section.find("pooling") != nullptr)
    model.mean_pooling = section.choice("pooling", {"mean", "first"}) == "mean";
  if (model.name.starts_with("builtin:")) {
    section.choice("name", {builtin});
  } else if (model.name.empty()) {
    section.fail("name", "is empty; give a hub id, a folder or " + builtin);
  } else if (model.name.find_first_of("./") == 0 || fs::is_directory(folder / model.name)) {
    model.name = fs::absolute(folder / model.name).lexically_normal();
  }
  if (model.max_length.value_or(3) < 3) {
    section.fail("max_length", "must be 3 or more, since two tokens mark a text's ends");
  }
  if (model.dropout && (*model.dropout < 0 || *model.dropout >= 1)) {
    section.fail("dropout", fmt::format("found {}, expected 0 to below 1", *model.dropout));
  }
  return model;
}

/// At 512 tokens, these are the usual 64 and 128.
Questions read_questions(Section& model, std::size_t max_length) {
  return {.question_length =
              model.positive("question_length", std::clamp<std::size_t>(max_length / 4, 1, 64)),
          .overlap = model.value<std::size_t>("overlap", max_length / 4),
          .answer_length = model.positive("answer_length", 30)};
}

Train read_train(Section section, const Model& model, bool qa) {
  // An untrained model learns next to nothing at a fine-tuning rate.
  const double usual_rate = model.name == builtin_tiny ? 1e-3 : 5e-5;
  const auto rates = section.positives<double>("learning_rate", {usual_rate});
  const Sizes epoch_counts = section.positives("epochs", Sizes{qa ? 2U : 3U});
  const Sizes accumulations = section.positives("gradient_accumulation", Sizes{1});
  if (rates.size() * epoch_counts.size() * accumulations.size() > max_settings) {
    section.fail("learning_rate", fmt::format("with epochs and gradient_accumulation, this makes "
                                              "over {} settings",
                                              with_commas(max_settings)));
  }
  Train train{.batch_size = section.positive("batch_size", qa ? 25 : 20),
              .ranks_per_trial = section.positive("ranks_per_trial", 1),
              .allow_bf16 = section.choice("precision", {"auto", "fp32"}) == "auto",
              .peer_timeout_seconds = section.positive("peer_timeout_seconds", 600)};
  for (const double rate : rates) {
    for (const std::size_t epochs : epoch_counts) {
      for (const std::size_t accumulation : accumulations) {
        train.settings.push_back({rate, epochs, accumulation});
      }
    }
  }
  return train;
}

Sizes read_targets(Section& section, const Names& domains) {
  Sizes targets;
  for (const std::string& name : section.choices("targets", domains, domains)) {
    targets.push_back(std::ranges::find(domains, name) - domains.begin());
  }
  return sorted(targets);
}

Grid read_grid(Section& root, const Names& domains, const Catalog::Task& catalog) {
  const bool written = root.find("grid") != nullptr;
  Section section = root.section(
      "grid", {"targets", "methods", "budgets", "domains_or_examples", "distance_rows"});
  Names known = catalog.methods;
  known.emplace_back("none");
  Names methods = section.choices("methods", known, catalog.methods);
  std::erase(methods, "none");  // Every grid has it.
  return {.written = written,
          .targets = read_targets(section, domains),
          .methods = sorted(methods),
          .budgets = sorted(section.positives("budgets", Sizes{8000, 18000, 28000})),
          .domains_or_examples = section.scalars("domains_or_examples").empty()
                                     ? Names()
                                     : section.choices("domains_or_examples", methods, {}),
          .distance_rows = read_at_most(section, "distance_rows", 3000, max_distance_rows)};
}

Search read_search(Section& root, const Names& domains) {
  const bool written = root.find("search") != nullptr;
  Section section = root.section("search", {"targets", "budget", "increment", "draws", "strategy",
                                            "finalists", "fresh_seeds"});
  section.choice("strategy", {"exhaustive"});
  Search search{.written = written,
                .targets = read_targets(section, domains),
                .budget = section.positive("budget", 8000),
                .increment = section.positive("increment", 2000),
                .fresh_draws = section.choice("draws", {"shared", "fresh"}) == "fresh",
                .finalists = section.positive("finalists", 2),
                .fresh_seeds = read_at_most(section, "fresh_seeds", 5, max_fresh_seeds)};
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
  Section section =
      root.section("published", {"source", "gain", "optimal", "mean", "single", "method"});
  Published published{.source = section.value<std::string>("source", "")};
  for (const std::string& name : section.keys()) {
    if (name == "source") continue;
    const Section table = section.section(name, {});
    for (const std::string& key : table.keys())
      published.figures[{name, key}] = *table.optional<double>(key);
  }
  return published;
}

}  // namespace

Study load_study(const Document& source, std::span<const std::string> overrides,
                 const Catalog& catalog) {
  toml::table document = parse_document(source, overrides);
  const fs::path& folder = source.folder;
  Section root(document, "",
               {"task", "seeds", "metric", "labels", "domains", "split", "model", "embedding",
                "train", "grid", "search", "scaling", "slurm", "published"});
  Names tasks;
  for (const auto& [name, task] : catalog.tasks) tasks.push_back(name);
  Study study{.task = root.choice("task", tasks),
              .seeds = sorted(root.list("seeds", Sizes{0})),
              .labels = root.scalars("labels")};
  const bool qa = study.task == qa_task;
  study.metric = root.choice("metric", catalog.tasks.at(study.task).metrics);
  if (qa && !study.labels.empty()) root.fail("labels", "question answering has none");

  Section domains = root.section("domains", {});
  const Names names = domains.keys();
  if (names.empty()) {
    throw InputError("{}: no domains; under [domains], add lines like books = \"books.csv\"",
                     source.name);
  }
  for (const std::string& name : names) {
    study.domains.push_back(read_domain(domains, name, folder, qa, catalog));
  }

  study.split = read_split(root.section("split", {"seed", "target_train", "dev", "test", "pool"}));
  Names model_keys{"name", "max_length", "dropout"};
  if (qa) model_keys.insert(model_keys.end(), {"question_length", "overlap", "answer_length"});
  Section model = root.section("model", model_keys);
  const auto max_length = model.value<std::size_t>("max_length", qa ? 512 : 128);
  if (qa) study.questions = read_questions(model, max_length);
  study.model = read_model(model, folder, "google-bert/bert-base-cased", builtin_tiny);
  study.embedding = read_model(root.section("embedding", {"name", "max_length", "pooling"}), folder,
                               "sentence-transformers/all-MiniLM-L6-v2", builtin_hashed);
  study.train = read_train(
      root.section("train", {"learning_rate", "epochs", "gradient_accumulation", "batch_size",
                             "ranks_per_trial", "precision", "peer_timeout_seconds"}),
      study.model, qa);
  study.grid = read_grid(root, names, catalog.tasks.at(study.task));
  study.search = read_search(root, names);
  study.scaling = read_scaling(root);
  study.slurm = read_slurm(root, folder);
  study.published = read_published(root);
  study.folder = fs::absolute(folder / ".").lexically_normal();

  std::ostringstream resolved;
  resolved << document << '\n';
  study.resolved = resolved.str();
  return study;
}

}  // namespace domsweep::config
