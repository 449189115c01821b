#include "device/specimen.hpp"

#include <ATen/ops/from_blob.h>

#include "domsweep/train/fine_tune.hpp"
#include "domsweep/train/inference.hpp"

namespace domsweep {

Lesson Lesson::of_classes(Ids ids, const Integers& labels, std::size_t classes) {
  Lesson lesson{.ids = std::move(ids)};
  for (const std::int64_t label : labels) lesson.targets.emplace_back(classes).at(label) = 1;
  return lesson;
}

Specimen::Specimen(nn::Device device, std::shared_ptr<const nn::Model> model, Lesson lesson,
                   const std::function<at::Tensor(const nn::Layout&)>& make_weights)
    : compute_{std::move(device)},
      ids_(std::move(lesson.ids)),
      examples_{.targets = std::move(lesson.targets)},
      model_(std::move(model)),
      state_{make_weights(model_->layout())} {
  lesson.second_texts.resize(ids_.size(), Tokens::no_second_text);
  for (std::size_t i = 0; i < ids_.size(); ++i)
    examples_.sequences.emplace_back(ids_[i], lesson.second_texts[i]);
}

Array Specimen::logits() const {
  return to_array(
      train::predict_logits(*model_, state_.weights, examples_.sequences, compute_, {}));
}

void Specimen::add_to_weights(const Arrays& changes) {
  for (const auto& entry : model_->layout().entries()) {
    Array change = changes.at(entry.name);
    entry.slot.in(state_.weights).add_(at::from_blob(change.mutable_data(), entry.slot.shape));
  }
}

Array Specimen::sampled_logits(const std::vector<std::uint64_t>& seeds) const {
  return to_array(
      train::sample_logits(*model_, state_.weights, examples_.sequences, compute_, seeds));
}

Array Specimen::logits_of(const std::vector<std::size_t>& rows, bool dropout) const {
  std::vector<Tokens> sequences;
  sequences.reserve(rows.size());
  for (const std::size_t row : rows) sequences.push_back(examples_.sequences[row]);
  return to_array(train::predict_logits(*model_, state_.weights, sequences, compute_,
                                        std::span(rows).first(dropout ? rows.size() : 0)));
}

std::pair<double, Arrays> Specimen::loss_and_gradients(const std::vector<std::size_t>& batch) {
  train::Trainer trainer(*model_, state_, examples_, 0, compute_);
  const at::Tensor gradients = trainer.gradients(batch);
  return {gradients[-1].item<double>(), by_name(gradients)};
}

double Specimen::steps(const std::vector<std::vector<std::size_t>>& batches, double learning_rate) {
  if (!trainer_) trainer_.emplace(*model_, state_, examples_, 0, compute_);
  at::Tensor loss;
  for (const auto& batch : batches) loss = trainer_->step(batch, learning_rate);
  trainer_->settle();
  return loss.item<double>();
}

double Specimen::fine_tune(double learning_rate, std::size_t epochs, std::size_t batch_size,
                           double warmup, double weight_decay) {
  train::fine_tune(*model_, state_, examples_,
                   {learning_rate, epochs, batch_size, warmup, weight_decay}, 0, compute_);
  return state_.epoch_loss;
}

std::size_t Specimen::train_to_best(double learning_rate, std::size_t epochs,
                                    std::size_t batch_size, std::size_t patience,
                                    const std::vector<double>& scores) {
  std::size_t taken = 0;
  const train::EarlyStopping stopping{patience, [&] { return scores.at(taken++); }};
  train::fine_tune(*model_, state_, examples_, {learning_rate, epochs, batch_size, 0, 0, stopping},
                   0, compute_);
  return taken;
}

Arrays Specimen::by_name(const at::Tensor& flat) const {
  const at::Tensor host = flat.cpu();
  Arrays arrays;
  for (const auto& entry : model_->layout().entries()) {
    arrays[entry.name] = Array(entry.slot.shape, entry.slot.in(host).const_data_ptr<float>());
  }
  return arrays;
}

}  // namespace domsweep
