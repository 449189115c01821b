#include "train_section.hpp"

#include "domsweep/core/wording.hpp"

namespace domsweep::config {
namespace {

constexpr std::size_t max_settings = 1000;

Section train_section(Section& root) {
  return root.section("train",
                      {"recipe", "strategy", "learning_rate", "epochs", "gradient_accumulation",
                       "batch_size", "warmup", "weight_decay", "least_steps", "ranks_per_trial",
                       "precision", "trials_per_gpu", "cuda_graphs", "peer_timeout_seconds"});
}

Precision read_precision(Section& train) {
  const std::string name = train.choice("precision", {"auto", "fp32", "fp16"});
  if (name == "auto") return Precision::automatic;
  return name == "fp32" ? Precision::fp32 : Precision::fp16;
}

}  // namespace

bool asks_for_auto(Section& root, Use use) {
  const std::vector<std::string> names = use == Use::selection
                                             ? std::vector<std::string>{"auto", "plain"}
                                             : std::vector<std::string>{"plain", "auto"};
  return train_section(root).choice("recipe", names) == "auto";
}

Recipe read_recipe(Section& root, const TaskKind& task, Use use) {
  const bool is_auto = asks_for_auto(root, use);
  const std::string model = root.section("model", {}).optional<std::string>("name").value_or("");
  const bool is_transformer =
      model.empty() ? use != Use::order : !is_builtin(model) || model == builtin_tiny;
  return is_auto && is_transformer && task.input == TaskKind::Input::text ? Recipe::automatic
                                                                          : Recipe::plain;
}

bool reads_int8(Section& root, const Train& train, Use use) {
  std::vector<std::string> names{"full", "int8"};
  if (use == Use::selection && train.precision == Precision::automatic) std::ranges::reverse(names);
  return root.section("inference", {"precision"}).choice("precision", names) == "int8";
}

Train read_train(Section& root, const Study& study, const Defaults& usual, Use use) {
  Section section = train_section(root);
  const std::size_t least_steps = section.find("epochs") == nullptr ? usual.least_steps : 0;
  constexpr std::size_t most_trials_per_gpu = 8;
  const auto rates = section.positives<double>("learning_rate", {study.model.usual_learning_rate});
  const auto epoch_counts = section.positives("epochs", std::vector<std::size_t>{usual.epochs});
  const auto accumulations =
      section.positives("gradient_accumulation", std::vector<std::size_t>{1});
  const std::size_t settings = rates.size() * epoch_counts.size() * accumulations.size();
  if (settings > max_settings) {
    section.fail("learning_rate", fmt::format("with epochs and gradient_accumulation, this makes "
                                              "over {} settings",
                                              with_commas(max_settings)));
  }
  if (use == Use::order && settings > 1)
    section.fail("learning_rate",
                 "`order` takes one value of this, of epochs and of gradient_accumulation");

  Train train{.recipe = study.train.recipe,
              .races = section.choice("strategy", {"full", "race"}) == "race",
              .batch_size = section.positive("batch_size", usual.batch_size),
              .warmup = section.share("warmup", usual.warmup),
              .weight_decay = section.share("weight_decay", 0),
              .least_steps = section.value("least_steps", least_steps),
              .ranks_per_trial = section.positive("ranks_per_trial", 1),
              .precision = read_precision(section),
              .trials_per_gpu = section.at_most("trials_per_gpu", 0, most_trials_per_gpu),
              .cuda_graphs = section.value("cuda_graphs", true),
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

}  // namespace domsweep::config
