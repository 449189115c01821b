#include "jobs/learn/predictor.hpp"

#include "domsweep/train/inference.hpp"

namespace domsweep::jobs {
namespace {

using store::field;
using train::TrainingState;

constexpr std::array buffers{std::pair("weights", &TrainingState::weights),
                             std::pair("first_moments", &TrainingState::first_moments),
                             std::pair("second_moments", &TrainingState::second_moments)};

}  // namespace

Predictor Predictor::from_record(const TaskModel& model, const store::Record& record,
                                 const train::Compute& compute) {
  TrainingState state{.steps = field<std::int64_t>(record, "steps"),
                      .epoch_loss = field<double>(record, "loss")};
  for (const auto& [name, buffer] : buffers) {
    if (!record.contains(name)) continue;
    state.*buffer = model.network()->layout().from_stored(field<std::vector<float>>(record, name),
                                                          compute.device.place);
  }
  return {model, compute, state};
}

store::Record Predictor::to_record() const {
  store::Record record{{"steps", state.steps}, {"loss", state.epoch_loss}};
  for (const auto& [name, buffer] : buffers) {
    if ((state.*buffer).defined())
      record[name] = model.network()->layout().to_stored(state.*buffer);
  }
  return record;
}

Matrix Predictor::logits(const Encoded& encoded, std::span<const std::uint64_t> noise_seeds) const {
  return train::predict_logits(*model.network(), state.weights, encoded.sequences, compute,
                               noise_seeds);
}

std::vector<Reading> Predictor::read(const Texts& rows) const {
  if (rows.size() == 0) return {};
  const auto encoded = encode(rows);
  return encoded->read(logits(*encoded));
}

store::Integers Predictor::predict(const Texts& rows) const {
  if (rows.size() == 0) return {};
  const auto encoded = encode(rows);
  return encoded->predict(logits(*encoded));
}

double Predictor::score(const ValidationSet& rows, const std::string& metric) const {
  return model.score(rows.list(), rows.encoded().predict(logits(rows.encoded())), metric);
}

Matrix Predictor::embed(const Texts& rows) const {
  const auto encoded = encode(rows);
  std::vector<Tokens> openings;
  openings.reserve(rows.size());
  for (const std::size_t first : encoded->first_sequences)
    openings.push_back(encoded->sequences[first]);
  return train::embed(*model.network(), state.weights, openings, compute);
}

}  // namespace domsweep::jobs
