#include "device/specimen.hpp"

#include <ATen/ops/from_blob.h>
#include <ATen/ops/zeros.h>

#include "device/simulated_gpu.hpp"
#include "domsweep/nn/classifier.hpp"
#include "domsweep/train/early_stopping.hpp"
#include "domsweep/train/inference.hpp"
#include "domsweep/train/nccl.hpp"

namespace domsweep {
namespace {

/// From a transformers config and its model's weights.
std::unique_ptr<Specimen> copy_model(const nn::Device& device, const py::object& settings,
                                     const Arrays& weights, const Ids& ids,
                                     const Integers& labels) {
  const auto size = [&](const char* key) { return settings.attr(key).cast<std::int64_t>(); };
  nn::EncoderConfig config{.vocabulary = size("vocab_size"),
                           .positions = size("max_position_embeddings"),
                           .layers = size("num_hidden_layers"),
                           .width = size("hidden_size"),
                           .heads = size("num_attention_heads"),
                           .inner_width = size("intermediate_size")};
  config.set_dropout(settings.attr("hidden_dropout_prob").cast<float>());
  config.attention_dropout = settings.attr("attention_probs_dropout_prob").cast<float>();
  return std::make_unique<Specimen>(
      device, std::make_unique<nn::Classifier>(config, size("num_labels")),
      Lesson::of_classes(ids, labels, size("num_labels")), [&](const nn::Layout& layout) {
        at::Tensor flat = at::zeros({layout.size()});
        for (const auto& entry : layout.entries()) {
          const Array& values = weights.at(entry.name);
          std::copy_n(values.data(), values.size(), entry.slot.in(flat).data_ptr<float>());
        }
        return flat;
      });
}

#ifdef DOMSWEEP_CUDA
/// Sums the values twice, in two buckets each time.
Array nccl_sum(const nn::Device& device, const std::string& id, int rank, int size, Array values,
               double seconds) {
  const auto give_up = [](const std::string& reason) {
    fmt::print(stderr, "{}\n", reason);
    std::_Exit(70);
  };
  const auto sums = train::join_nccl(id, rank, size, {seconds, give_up});
  const at::Tensor host = at::from_blob(values.mutable_data(), {values.size()});
  const at::Tensor on_device = device.upload(host);
  for (int round = 0; round < 2; ++round) {
    for (const at::Tensor& bucket : on_device.add_(1).chunk(2)) sums->start(bucket);
    sums->finish();
  }
  host.copy_(on_device);
  return values;
}
#endif

}  // namespace

Lesson Lesson::of_classes(Ids ids, const Integers& labels, std::size_t classes) {
  Lesson lesson{.ids = std::move(ids)};
  for (const std::int64_t label : labels) lesson.targets.emplace_back(classes).at(label) = 1;
  return lesson;
}

Specimen::Specimen(nn::Device device, std::unique_ptr<nn::Model> model, Lesson lesson,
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
  const nn::Buffers& buffers = trainer.add_gradients(batch);
  return {buffers.loss().item<double>(), by_name(buffers.gradients)};
}

double Specimen::steps(const std::vector<std::vector<std::size_t>>& batches, double learning_rate) {
  if (!trainer_) trainer_.emplace(*model_, state_, examples_, 0, compute_);
  at::Tensor loss;
  for (const auto& batch : batches) loss = trainer_->step(batch, learning_rate);
  trainer_->settle();
  return loss.item<double>();
}

void Specimen::fine_tune(double learning_rate, std::size_t epochs, std::size_t batch_size) {
  train::fine_tune(*model_, state_, examples_, {learning_rate, epochs, batch_size}, 0, compute_);
}

std::size_t Specimen::train_to_best(double learning_rate, std::size_t epochs,
                                    std::size_t batch_size, std::size_t patience,
                                    const std::vector<double>& scores) {
  std::size_t taken = 0;
  train::train_to_best(*model_, state_, examples_, {learning_rate, epochs, batch_size},
                       {patience, [&] { return scores.at(taken++); }}, 0, compute_);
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

void bind_training(py::module_& module) {
  py::class_<nn::Device>(module, "Device").def_readonly("name", &nn::Device::name);
  module.def("open_simulated_gpu", [](bool bf16) {
    return bf16 ? simulated::open_gpu<at::BFloat16>() : simulated::open_gpu<float>();
  });
  py::class_<Specimen>(module, "Specimen")
      .def(py::init(&copy_model))
      .def("weights", &Specimen::weights)
      .def("add_to_weights", &Specimen::add_to_weights)
      .def("logits", &Specimen::logits)
      .def("sampled_logits", &Specimen::sampled_logits)
      .def("train_to_best", &Specimen::train_to_best)
      .def("logits_of", &Specimen::logits_of)
      .def("loss_and_gradients", &Specimen::loss_and_gradients)
      .def("steps", &Specimen::steps)
      .def("fine_tune", &Specimen::fine_tune);
#ifdef DOMSWEEP_CUDA
  module.def("count_gpus", nn::count_gpus)
      .def("open_gpu", nn::open_gpu)
      .def("new_nccl_id", [] { return py::bytes(train::new_nccl_id()); })
      .def("nccl_sum", nccl_sum);
#else
  module.def("count_gpus", [] { return 0; });
#endif
}

}  // namespace domsweep
