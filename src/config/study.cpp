#include "domsweep/config/study.hpp"

#include <algorithm>
#include <sstream>

#include "axes.hpp"
#include "cluster_sections.hpp"
#include "document.hpp"
#include "domain_section.hpp"
#include "domsweep/core/error.hpp"
#include "domsweep/core/files.hpp"
#include "job_sections.hpp"
#include "model_section.hpp"
#include "order_section.hpp"
#include "select_section.hpp"
#include "train_section.hpp"

namespace domsweep::config {
namespace {

using Sizes = std::vector<std::size_t>;

Split read_split(Section section, const Study& study, const Defaults& usual, Use use) {
  Split split;
  if (use == Use::order) {
    split = {.target_train = 40,
             .dev = 4000,
             .test = 4000,
             .pool = 800,
             .model_selection = study.order.model_selection};
  }
  split.seed = section.value<std::size_t>("seed", 0);
  if (use == Use::selection) {
    constexpr std::size_t rows_per_pick = 4;
    const std::size_t rows = std::max(usual.pool_rows, rows_per_pick * study.select.budget);
    split.pool = 1 + ((rows - 1) / std::max<std::size_t>(1, study.domains.size() - 1));
  }
  split.pool = section.positive("pool", split.pool);
  if (use == Use::selection && section.find("target_train") == nullptr) {
    split.target_train = all_the_rest;
    return split;
  }
  split.target_train = section.positive("target_train", split.target_train);
  split.dev = section.positive("dev", split.dev);
  split.test = section.positive("test", split.test);
  return split;
}

/// At 512 tokens, these are the usual 64 and 128.
Questions read_questions(Section& model, std::size_t max_length) {
  Names separators = sorted(model.scalars("separators"));
  if (std::ranges::count(separators, "") > 0)
    model.fail("separators", "a separator cannot be empty");
  return {.question_length =
              model.positive("question_length", std::clamp<std::size_t>(max_length / 4, 1, 64)),
          .overlap = model.value<std::size_t>("overlap", max_length / 4),
          .answer_length = model.positive("answer_length", 30),
          .separators = std::move(separators)};
}

Study read_study(toml::table& document, const Document& source, const Catalog& catalog, Use use) {
  const fs::path& folder = source.folder;
  Section root(document, "",
               {"task",      "seeds", "metric",    "labels",  "domains",  "split",     "model",
                "embedding", "train", "grid",      "search",  "select",   "order",     "shares",
                "scaling",   "slurm", "published", "columns", "rankings", "inference", "methods"});
  Names tasks;
  for (const auto& [name, task] : catalog.tasks) tasks.push_back(name);
  const Catalog::Task& task = catalog.tasks.at(root.choice("task", tasks));
  Study study{.task = task.kind,
              .seeds = sorted(root.list("seeds", Sizes{0})),
              .labels = root.scalars("labels"),
              .takes_returned_labels = use == Use::selection,
              .folder = folder};
  const bool qa = study.task.of_questions();
  study.train.recipe = read_recipe(root, study.task, use);
  if (use == Use::selection && study.train.recipe == Recipe::automatic &&
      study.task.has_one_class_a_row())
    root.value<std::string>("metric", "macro_f1");
  study.metric = root.choice("metric", task.metrics);
  if (qa && !study.labels.empty())
    root.fail("labels", "question answering takes no list of labels; leave it out");

  Section domains = root.section("domains", {});
  const Names names = domains.keys();
  if (names.empty()) {
    throw InputError("{}: no domains; under [domains], add lines like books = \"books.csv\"",
                     source.name);
  }
  for (const std::string& name : names) {
    study.domains.push_back(read_domain(domains, name, folder, study.task, catalog));
  }

  study.select = read_select(root, names, study, catalog);
  for (std::size_t index = 0; index < names.size(); ++index) {
    if (use == Use::selection && index != study.select.target)
      study.domains[index].labels = Labels::ignored;
  }
  read_common_columns(root, study);
  if (use == Use::selection && study.select.target == names.size()) {
    std::string name = "labelled";
    while (std::ranges::count(names, name) > 0) name += '_';
    study.domains.push_back({.name = name, .task = study.task});
  }
  study.shares = read_shares(root, names);

  study.order = read_order(root, names, study, task, use);
  const Defaults usual = defaults_for(study, task, use);
  study.split = read_split(root.section("split", {"seed", "target_train", "dev", "test", "pool"}),
                           study, usual, use);
  Names model_keys{"name", "max_length", "dropout", "word_vectors"};
  if (qa)
    model_keys.insert(model_keys.end(),
                      {"question_length", "overlap", "answer_length", "separators"});
  if (study.task.of_label_sets()) model_keys.emplace_back("threshold");
  Section model = root.section("model", model_keys);
  const auto max_length = model.value<std::size_t>("max_length", usual.max_length);
  if (qa) study.questions = read_questions(model, max_length);
  study.model = read_model(model, folder, usual.model, task.builtins);
  // transformers gives a saved tagger its words one by one, each after a space.
  study.model.space_before_text = use == Use::selection && study.task.of_tags();
  Section embedding = root.section("embedding", {"name", "max_length", "pooling", "prefix"});
  if (usual.embedding_length && embedding.find("name") == nullptr)
    embedding.value("max_length", *usual.embedding_length);
  study.embedding = read_embedding(embedding, folder, usual.embedding, use);
  study.model.usual_learning_rate = usual_learning_rate(study.model.name, study, use);
  for (Model& other : study.order.transfer_models)
    other.usual_learning_rate = usual_learning_rate(other.name, study, use);
  study.train = read_train(root, study, usual, use);
  study.int8_inference = reads_int8(root, study.train, use);
  if (study.select.written)
    read_select_training(root, study, task, use, study.model.name == usual.model);
  if (use == Use::order) {
    study.sources = study.order.sources;
    study.train.patience = study.order.patience;
    study.model.has_mc_dropout = false;
  }
  study.grid = read_grid(root, names, task, folder);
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

}  // namespace

std::vector<Study> load_variants(const Document& source, std::span<const std::string> overrides,
                                 const Catalog& catalog, Use use) {
  toml::table document = parse_document(source, overrides);
  std::vector<Study> variants(count_variants(document, use));
  for (std::size_t number = 0; Study& study : variants) {
    // Parsed anew, since a copy would lose the lines that errors name.
    study = read_variant(parse_document(source, overrides), number++,
                         [&](toml::table& own) { return read_study(own, source, catalog, use); });
  }
  return variants;
}

}  // namespace domsweep::config
