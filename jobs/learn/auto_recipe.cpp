#include "jobs/learn/auto_recipe.hpp"

#include <algorithm>
#include <regex>
#include <set>

#include "domsweep/nn/host_tensors.hpp"
#include "domsweep/text/word_splitter.hpp"
#include "domsweep/train/inference.hpp"
#include "jobs/learn/label_probes.hpp"
#include "jobs/learn/self_training.hpp"

namespace domsweep::jobs {
namespace {

/// Beyond this many rows of logits, the probe is fitted on a part of the examples.
constexpr std::size_t most_probed_rows = 100'000;

const nn::LinearHeadModel& headed(const Predictor& predictor) {
  return dynamic_cast<const nn::LinearHeadModel&>(*predictor.model.network());
}

Matrix features_of(const Predictor& predictor, std::span<const Tokens> sequences) {
  return train::head_features(headed(predictor), predictor.state.weights, sequences,
                              predictor.compute);
}

Matrix features_of_pool(const Predictor& predictor, const Texts& rows, bool int8) {
  train::Compute compute = predictor.compute;
  compute.int8 = int8;
  return features_of({predictor.model, compute, predictor.state},
                     predictor.encode(rows)->sequences);
}

/// Visits each row of the logits that takes part in the loss, with its place among them all.
void for_each_target(auto& examples, std::size_t classes, const auto& visit) {
  for (std::size_t row = 0; auto& targets : examples.targets) {
    for (std::size_t first = 0; first < targets.size(); first += classes, ++row) {
      const auto target = std::span(targets).subspan(first, classes);
      if (std::ranges::max(target) > 0) visit(row, target);
    }
  }
}

void set_head(Predictor& predictor, const Probe& probe) {
  const nn::Linear& head = headed(predictor).head();
  head.weight(predictor.state.weights).copy_(nn::view_of(probe.weights));
  head.bias(predictor.state.weights).copy_(nn::view_of(probe.biases));
}

void fit_head(Predictor& predictor, const train::Examples& examples, double balance,
              const Matrix& unlabelled = {}) {
  const nn::LinearHeadModel& network = headed(predictor);
  const auto rows = static_cast<std::size_t>(network.rows(nn::BatchShape::of(examples.sequences)));
  train::Examples some;
  for (std::size_t i = 0; i < examples.sequences.size(); i += 1 + (rows / most_probed_rows)) {
    some.sequences.push_back(examples.sequences[i]);
    some.targets.push_back(examples.targets[i]);
  }
  set_head(predictor, self_train(head_inputs(predictor, some), balance, unlabelled));
}

void weigh_classes(train::Examples& examples, std::size_t class_count, double balance) {
  std::vector<std::size_t> classes;
  for_each_target(examples, class_count,
                  [&](std::size_t /*row*/, auto target) { classes.push_back(likeliest(target)); });
  const std::vector<float> weights = class_weights(classes, class_count, balance);
  for_each_target(examples, class_count, [&](std::size_t /*row*/, std::span<float> target) {
    const float weight = weights[likeliest(target)];
    for (float& share : target) share *= weight;
  });
}

/// The threshold is found before fine-tuning, while the encoder has seen none of the rows. It goes
/// into the head's bias.
void fit_label_sets(Predictor& predictor, train::Examples examples, std::size_t own_rows,
                    const train::Schedule& schedule, std::size_t seed) {
  Matrix targets;
  for (const std::vector<float>& own : examples.targets) targets.append(own);
  targets = balance_labels(std::move(targets));
  for (std::size_t row = 0; row < targets.rows(); ++row) {
    std::ranges::transform(targets.row(row), examples.targets[row].begin(), [&](float weight) {
      return weight / static_cast<float>(targets.columns);
    });
  }

  const Matrix frozen =
      features_of({predictor.model,
                   predictor.compute,
                   {predictor.model.initial_weights(seed, predictor.compute.device)}},
                  examples.sequences);
  if (predictor.state.steps == 0) set_head(predictor, Probe::fit_each_label(frozen, targets));
  train::fine_tune(headed(predictor), predictor.state, examples, schedule, seed, predictor.compute);
  Probe probe = Probe::fit_each_label(features_of(predictor, examples.sequences), targets);
  const float threshold = best_threshold(frozen, targets, own_rows);
  for (float& bias : probe.biases) bias -= threshold;
  set_head(predictor, probe);
}

}  // namespace

LabelledVectors head_inputs(const Predictor& predictor, const train::Examples& examples) {
  const Matrix features = features_of(predictor, examples.sequences);
  LabelledVectors inputs{static_cast<std::size_t>(headed(predictor).columns())};
  for_each_target(examples, inputs.class_count, [&](std::size_t row, auto target) {
    inputs.add(features.row(row), likeliest(target));
  });
  return inputs;
}

void AutoRecipe::fit(Predictor& predictor, train::Examples examples, train::Schedule schedule,
                     std::size_t seed) const {
  const std::size_t own_rows = examples.sequences.size();
  const auto names = predictor.encode(class_names.texts());
  std::ranges::copy(names->sequences, std::back_inserter(examples.sequences));
  std::ranges::move(names->gold_targets(class_names.list()), std::back_inserter(examples.targets));
  const nn::Model& network = *predictor.model.network();
  const std::size_t epoch_steps =
      1 + ((examples.sequences.size() - 1) / schedule.examples_per_step);
  schedule.epochs = std::max(schedule.epochs, (least_steps + epoch_steps - 1) / epoch_steps);
  if (predictor.model.task().of_label_sets())
    return fit_label_sets(predictor, std::move(examples), own_rows, schedule, seed);

  weigh_classes(examples, network.columns(), balance);
  if (predictor.state.steps == 0) fit_head(predictor, examples, balance);
  train::fine_tune(network, predictor.state, examples, schedule, seed, predictor.compute);
  fit_head(predictor, examples, balance,
           unlabelled ? features_of_pool(predictor, *unlabelled, int8.has_value()) : Matrix());
}

std::vector<data::Row> name_classes(std::span<const std::string> labels,
                                    const config::TaskKind& task) {
  static const std::regex camel_hump("([a-z])([A-Z])");
  static const std::regex separators("[_./-]+");
  static const std::regex digits_and_spaces("[0-9 ]+");
  constexpr std::size_t fewest_letters = 3;
  std::vector<data::Row> rows;
  std::set<std::string> distinct;
  for (const std::string& label : labels) {
    const std::string text = text::to_lower(
        std::regex_replace(std::regex_replace(label, camel_hump, "$1 $2"), separators, " "));
    const std::string letters = std::regex_replace(text, digits_and_spaces, "");
    if (!distinct.insert(letters).second) return {};
    rows.push_back(
        {.text = text, .class_number = std::ssize(rows), .text_digest = digest_bytes(text)});
    if (task.of_label_sets()) rows.back().classes = {rows.back().class_number};
  }
  const auto is_word = [](const std::string& letters) { return letters.size() >= fewest_letters; };
  return std::ranges::any_of(distinct, is_word) ? rows : std::vector<data::Row>();
}

}  // namespace domsweep::jobs
