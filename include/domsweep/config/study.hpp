#pragma once

#include <cstdint>
#include <filesystem>
#include <limits>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "domsweep/config/cluster.hpp"
#include "domsweep/config/method_expression.hpp"
#include "domsweep/config/task_kind.hpp"
#include "domsweep/config/variant.hpp"

/// A config file, checked and typed. docs/config.md describes each key.
namespace domsweep::config {

/// A column by its usual name, by a given name, or by number from 1.
using Column = std::variant<std::monostate, std::string, std::size_t>;

/// Where `fetch` gets a domain's files.
struct Origin {
  std::vector<std::string> urls;    ///< One for each path, or none.
  std::vector<std::string> sha256;  ///< Likewise.
  std::string terms;                ///< A page whose terms the user must accept.
  std::optional<std::size_t> sample;
};

enum class Labels : unsigned char {
  required,
  ignored,   ///< The domain is a source for `select`.
  returned,  ///< The rows are from a selection, and may not all be done.
};

/// The config's [columns], for every file that has them.
struct CommonColumns {
  Column text;
  Column label;
  Column text_pair;
};

struct Domain {
  std::string name;
  std::vector<std::filesystem::path> paths;
  std::string format;  ///< Empty: from each path's ending.
  std::string encoding = "utf-8";
  Column text;
  Column label;
  std::map<std::string, std::string> label_map;
  std::string subset;  ///< Of a QA file that holds several.
  Origin origin;
  TaskKind task;
  Labels labels = Labels::required;
  std::string section = "domains";
  Column context;         ///< Of a table of questions.
  Column sentence;        ///< Of a table with a word a row.
  std::string no_answer;  ///< What a file has in place of an answer where there is none.
  std::string sheet;
  CommonColumns common;
  Column text_pair;

  bool of_questions() const { return task.of_questions(); }
  bool of_tags() const { return task.of_tags(); }

  /// Its key in the config, for messages.
  std::string key() const {
    return labels == Labels::returned ? "select.labelled" : section + "." + name;
  }
};

/// For `target_train`: whatever the other splits leave.
inline constexpr std::size_t all_the_rest = std::numeric_limits<std::size_t>::max();

struct Split {
  std::size_t seed = 0;
  std::size_t target_train = 2000;
  std::size_t dev = 5000;
  std::size_t test = 5000;
  std::size_t pool = 50000;
  std::size_t model_selection = 0;  ///< For `order` alone.
};

struct Model {
  std::string name;      ///< A hub id, an absolute folder, or "builtin:...".
  bool is_file = false;  ///< The name is that of a table of embeddings made elsewhere.
  double usual_learning_rate = 0;
  std::optional<std::size_t> max_length;
  std::optional<double> dropout;
  std::optional<bool> mean_pooling;
  bool has_mc_dropout = true;          ///< If it is a small model, and `dropout` is not given.
  std::filesystem::path word_vectors;  ///< May be empty.
  std::optional<std::string> prefix;   ///< Of each text to embed.
  bool space_before_text = false;      ///< For byte-level BPE.
  double threshold = 0.5;              ///< Multi-label: predict labels above this probability.
};

/// In tokens.
struct Questions {
  std::size_t question_length = 0;
  std::size_t overlap = 0;
  std::size_t answer_length = 0;
  std::vector<std::string> separators;  ///< Strings in a passage that become the separator token.
};

inline constexpr const char* builtin_tiny = "builtin:tiny";
inline constexpr const char* builtin_hashed = "builtin:hashed";

inline bool is_builtin(std::string_view model) { return model.starts_with("builtin:"); }

/// One point of the hyperparameter search.
struct Setting {
  double learning_rate = 0;
  std::size_t epochs = 0;
  std::size_t gradient_accumulation = 0;
};

enum class Precision : unsigned char {
  automatic,
  fp32,
  fp16,
  fp32_on_cpu,  ///< And automatic on a GPU.
};

enum class Recipe : unsigned char { plain, automatic };

struct Train {
  Recipe recipe = Recipe::plain;
  std::vector<Setting> settings;  ///< The first holds the first value of each list.
  bool races = false;             ///< A pilot picks the settings that all cells and mixtures train.
  std::size_t batch_size = 0;
  double warmup = 0;  ///< A share of the steps.
  double weight_decay = 0;
  std::size_t least_steps = 0;          ///< Of the auto recipe, which adds epochs to reach them.
  std::optional<std::size_t> patience;  ///< In epochs, if training stops early.
  std::size_t ranks_per_trial = 1;
  Precision precision = Precision::automatic;
  bool predicts_in_fp32 = false;   ///< Whatever it trains in.
  std::size_t trials_per_gpu = 0;  ///< 0: as many as help and fit.
  bool cuda_graphs = true;
  std::size_t peer_timeout_seconds = 0;
};

struct Grid {
  bool written = false;              ///< Whether the config has this section.
  std::vector<std::size_t> targets;  ///< Indices of domains.
  Methods methods;
  std::vector<std::size_t> budgets;
  std::vector<std::string> domains_or_examples;  ///< Some of the methods.
  std::size_t distance_rows = 0;                 ///< Per domain. With 0, no distances are measured.
  bool races = false;
  std::map<std::string, std::filesystem::path> rankings;  ///< Those of the methods that are files.
};

struct Search {
  bool written = false;
  std::vector<std::size_t> targets;
  std::size_t budget = 0;
  std::size_t increment = 0;
  bool fresh_draws = false;  ///< For each mixture, and not one order for all.
  bool fast = false;
  std::size_t trials = 0;  ///< Of the fast search. 0: by the size of the space.
  std::size_t finalists = 0;
  std::size_t fresh_seeds = 0;
};

/// The target of an earlier run in the same output folder.
struct EarlierTarget {
  std::vector<std::string> files;
  std::vector<std::int64_t> ids;  ///< Of its rows.
};

struct Select {
  bool written = false;
  std::size_t target = 0;  ///< With no labelled domain, an extra last one with no paths.
  MethodExpression method;
  std::size_t budget = 0;
  std::size_t shortlist = 0;  ///< Rows from beyond the sources' samples, in all.
  double holdout = 0;         ///< The share of the target for dev, unless the config's split fits.
  /// Whether the default encoders are multilingual. Empty until the config or the texts settle it.
  std::optional<bool> multilingual;
  bool is_auto = false;   ///< The auto recipe is asked for, even if the task has only plain.
  bool retrains = false;  ///< On the dev rows too, once they have given a score.
  bool by_probe = false;  ///< A linear probe stands in for the fine-tuned acquisition model.
  bool suggests = false;  ///< Labels for the selected rows, even if that takes a fine-tune.
  Domain labelled;        ///< It may have no paths.
  std::optional<Domain> test;
  std::vector<std::string> new_labels;  ///< New classes to accept though they look like typos.

  // What the output folder holds. It is for the caller to fill in.
  std::filesystem::path output_folder;
  std::vector<std::filesystem::path> kept;     ///< Where labels may be, in the order to look.
  std::vector<std::filesystem::path> offered;  ///< Earlier selections, as JSON lines.
  std::vector<EarlierTarget> earlier_targets;
  bool has_labels_or_model = false;
};

struct Order {
  bool written = false;
  std::size_t target = 0;
  std::vector<std::size_t> sources;  ///< The target may be one.
  std::size_t batch = 0;
  std::size_t rounds = 0;
  std::size_t model_selection = 0;
  std::size_t patience = 0;

  Methods methods;  ///< Without random.
  std::size_t random_orders = 0;
  std::size_t method_seed = 0;

  std::size_t steps = 0;
  std::size_t greedy_steps = 0;
  double cooling = 0;
  std::size_t chains = 0;

  std::string bins = "domains";  ///< Of IDMR. Or "lengths" or "clusters".
  double bin_share = 0;

  std::vector<std::size_t> transfer_seeds;
  std::vector<Model> transfer_models;

  bool searches() const { return steps + greedy_steps > 0; }
};

/// What a search found for one target.
struct Searched {
  std::map<std::string, double> shares;  ///< By source.
  std::vector<std::int64_t> ids_seen;    ///< Of the target's training and dev rows, sorted.
};

/// What a config is loaded for. It picks the defaults, and is not kept in the study.
enum class Use : unsigned char { study, selection, order };

/// Figures that the report shows beside the study's own.
struct Published {
  std::string source;
  std::vector<std::string> notes;
  /// By table, and method or target.
  std::map<std::pair<std::string, std::string>, double> figures;
};

/// Domains, targets, methods, budgets and seeds are sorted, so their order in the file is of no
/// consequence.
struct Study {
  TaskKind task;
  std::vector<std::size_t> seeds;
  std::string metric;
  std::vector<std::string> labels;  ///< Empty: read from the data.
  std::vector<Domain> domains;
  std::optional<std::vector<std::size_t>> sources;  ///< If not every domain but the target.
  bool takes_returned_labels = false;               ///< For `select.target`, the only target.
  Split split;
  Model model;
  Questions questions;
  Model embedding;
  Train train;
  bool int8_inference = false;  ///< For embedding and scoring pools, and for `predict`.
  Grid grid;
  Search search;
  Select select;
  Order order;
  std::map<std::string, double> shares;      ///< By source.
  std::map<std::string, Searched> searched;  ///< By target. It is for the caller to fill in.
  Scaling scaling;
  Slurm slurm;
  Published published;
  std::filesystem::path folder;  ///< Absolute. The paths in `resolved` are relative to it.
  std::string resolved;          ///< As TOML, with the overrides and defaults filled in.
  Variant variant;

  /// The TOML that gives this study again, and its other variants.
  const std::string& whole_config() const {
    return variant.is_listed() ? variant.config : resolved;
  }
};

/// Names that the config may use and that higher layers define.
struct Catalog {
  struct Task {
    TaskKind kind;
    std::vector<std::string> methods;
    std::vector<std::string> grid_methods;   ///< The default.
    std::string select_method;               ///< Likewise.
    std::vector<std::string> order_methods;  ///< Likewise.
    std::vector<std::string> builtins;       ///< Models; builtin:tiny first, if transformers fit.
    std::string order_model;                 ///< The default, if it is not a study's.
    std::vector<std::string> metrics;        ///< The first is the default.
    std::vector<std::string> methods_that_need_dev;
  };

  std::map<std::string, Task> tasks;  ///< The first is the default.
  std::vector<std::string> formats;
};

/// A config's TOML, and where it came from.
struct Document {
  static Document read(const std::filesystem::path& file);

  std::string text;
  std::string name;  ///< For messages.
  std::filesystem::path folder;
};

/// A function that a config's [methods] names.
struct PythonMethod {
  std::string name;
  std::filesystem::path file;
  std::string function;
  std::optional<std::string> interpreter;
};

/// Read first, so that they are in the catalog when the rest is read. Throws InputError.
std::vector<PythonMethod> load_python_methods(const Document& source,
                                              std::span<const std::string> overrides);

/// A study for each combination of the values that its axes list, and so usually one. `overrides`
/// are "section.key=VALUE". Reads no data. Throws InputError.
std::vector<Study> load_variants(const Document& source, std::span<const std::string> overrides,
                                 const Catalog& catalog, Use use = Use::study);

}  // namespace domsweep::config
