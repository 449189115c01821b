#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "domsweep/config/cluster.hpp"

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
};

struct Split {
  std::size_t seed = 0;
  std::size_t target_train = 2000;
  std::size_t dev = 5000;
  std::size_t test = 5000;
  std::size_t pool = 50000;
};

struct Model {
  std::string name;  ///< A hub id, an absolute folder, or "builtin:...".
  std::optional<std::size_t> max_length;
  std::optional<double> dropout;
  std::optional<bool> mean_pooling;
};

/// In tokens.
struct Questions {
  std::size_t question_length = 0;
  std::size_t overlap = 0;
  std::size_t answer_length = 0;
};

inline constexpr const char* qa_task = "qa";

inline constexpr const char* builtin_tiny = "builtin:tiny";
inline constexpr const char* builtin_hashed = "builtin:hashed";

/// One point of the hyperparameter search.
struct Setting {
  double learning_rate = 0;
  std::size_t epochs = 0;
  std::size_t gradient_accumulation = 0;
};

struct Train {
  std::vector<Setting> settings;  ///< The first holds the first value of each list.
  std::size_t batch_size = 0;
  std::size_t ranks_per_trial = 1;
  bool allow_bf16 = true;
  std::size_t peer_timeout_seconds = 0;
};

struct Grid {
  bool written = false;              ///< Whether the config has this section.
  std::vector<std::size_t> targets;  ///< Indices of domains.
  std::vector<std::string> methods;
  std::vector<std::size_t> budgets;
  std::vector<std::string> domains_or_examples;  ///< Some of the methods.
  std::size_t distance_rows = 0;                 ///< Per domain. With 0, no distances are measured.
};

struct Search {
  bool written = false;
  std::vector<std::size_t> targets;
  std::size_t budget = 0;
  std::size_t increment = 0;
  bool fresh_draws = false;  ///< For each mixture, and not one order for all.
  std::size_t finalists = 0;
  std::size_t fresh_seeds = 0;
};

/// Figures that the report shows beside the study's own.
struct Published {
  std::string source;
  std::map<std::pair<std::string, std::string>, double>
      figures;  ///< By table, and method or target.
};

/// Domains, targets, methods, budgets and seeds are sorted, so their order in the file is of no
/// consequence.
struct Study {
  std::string task;
  std::vector<std::size_t> seeds;
  std::string metric;
  std::vector<std::string> labels;  ///< Empty: read from the data.
  std::vector<Domain> domains;
  Split split;
  Model model;
  Questions questions;
  Model embedding;
  Train train;
  Grid grid;
  Search search;
  Scaling scaling;
  Slurm slurm;
  Published published;
  std::filesystem::path folder;  ///< Absolute. The paths in `resolved` are relative to it.
  std::string resolved;          ///< As TOML, with the overrides and defaults filled in.
};

/// Names that the config may use and that higher layers define.
struct Catalog {
  struct Task {
    std::vector<std::string> methods;
    std::vector<std::string> metrics;  ///< The first is the default.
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

/// `overrides` are "section.key=VALUE". Reads no data. Throws InputError.
Study load_study(const Document& source, std::span<const std::string> overrides,
                 const Catalog& catalog);

}  // namespace domsweep::config
