#include "jobs/tasks/task_model.hpp"

#include "domsweep/train/early_stopping.hpp"
#include "domsweep/train/inference.hpp"

namespace domsweep::jobs {
namespace {

using store::field;
using train::TrainingState;

constexpr std::array buffers{std::pair("weights", &TrainingState::weights),
                             std::pair("first_moments", &TrainingState::first_moments),
                             std::pair("second_moments", &TrainingState::second_moments)};

constexpr double slow_disk_bytes_per_second = 100e6;

}  // namespace

store::Record unless_diverged(const std::function<store::Record()>& work) {
  try {
    return work();
  } catch (const train::Diverged& error) {
    return {{"diverged", error.what()}};
  }
}

void require_converged(const store::Record& record) {
  if (record.contains("diverged"))
    throw train::Diverged("{}", field<std::string>(record, "diverged"));
}

TaskModel::TaskModel(const Materials& materials, std::size_t seed)
    : materials_(materials), state_{materials.initial_weights(seed)} {}

TaskModel::TaskModel(const Materials& materials, const store::Record& record)
    : materials_(materials) {
  require_converged(record);
  state_ = {.steps = field<std::int64_t>(record, "steps"),
            .epoch_loss = field<double>(record, "loss")};
  for (const auto& [name, buffer] : buffers) {
    if (!record.contains(name)) continue;
    state_.*buffer = model_.layout().from_stored(field<std::vector<float>>(record, name),
                                                 materials.compute.device.place);
  }
}

void TaskModel::fine_tune(const train::Examples& examples, const train::Schedule& schedule,
                          std::size_t seed) {
  train::fine_tune(model_, state_, examples, schedule, seed, materials_.compute);
}

void TaskModel::train_to_best(const train::Examples& examples, const train::Schedule& schedule,
                              std::size_t seed, const RowSet& model_selection) {
  const auto encoded = materials_.problem->encode(materials_.rows(model_selection));
  train::train_to_best(
      model_, state_, examples, schedule,
      {materials_.study.order.patience, [&] { return score(model_selection, *encoded); }}, seed,
      materials_.compute);
}

Matrix TaskModel::sampled_logits(const Encoded& encoded,
                                 std::span<const std::uint64_t> seeds) const {
  return train::sample_logits(model_, state_.weights, encoded.sequences, materials_.compute, seeds);
}

Matrix TaskModel::logits(const Encoded& encoded, std::span<const std::uint64_t> noise_seeds) const {
  return train::predict_logits(model_, state_.weights, encoded.sequences, materials_.compute,
                               noise_seeds);
}

std::vector<Reading> TaskModel::read(const RowSet& rows) const {
  if (rows.size() == 0) return {};
  const auto encoded = materials_.problem->encode(materials_.rows(rows));
  return encoded->read(logits(*encoded));
}

store::Integers TaskModel::predict(const RowSet& rows) const {
  if (rows.size() == 0) return {};
  const auto encoded = materials_.problem->encode(materials_.rows(rows));
  return encoded->predict(logits(*encoded));
}

double TaskModel::score(const RowSet& rows, const Encoded& encoded) const {
  return materials_.score(rows, encoded.predict(logits(encoded)));
}

Matrix TaskModel::embed(const RowSet& rows) const {
  const auto encoded = materials_.problem->encode(materials_.rows(rows));
  std::vector<Tokens> openings;
  openings.reserve(rows.size());
  for (const std::size_t first : encoded->first_sequences)
    openings.push_back(encoded->sequences[first]);
  return train::embed(model_, state_.weights, openings, materials_.compute);
}

store::Record TaskModel::to_record() const {
  store::Record record{{"steps", state_.steps}, {"loss", state_.epoch_loss}};
  for (const auto& [name, buffer] : buffers) {
    if ((state_.*buffer).defined()) record[name] = model_.layout().to_stored(state_.*buffer);
  }
  return record;
}

double TaskModel::seconds_to_save() const {
  return static_cast<double>(buffers.size() * state_.weights.nbytes()) / slow_disk_bytes_per_second;
}

}  // namespace domsweep::jobs
