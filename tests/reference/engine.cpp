// The engine's insides as a Python module, for tests and benchmarks alone.

#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include "domsweep/acquire/method.hpp"
#include "domsweep/acquire/scores.hpp"
#include "domsweep/data/readers.hpp"
#include "domsweep/stats/metrics.hpp"
#include "domsweep/train/inference.hpp"
#include "domsweep/train/trainer.hpp"
#include "jobs/models.hpp"

namespace domsweep {
namespace {

namespace py = pybind11;
using Array = py::array_t<float, py::array::c_style | py::array::forcecast>;
using Texts = std::vector<std::string>;
using Integers = std::vector<std::int64_t>;

Array to_array(const Matrix& matrix) {
  return Array({matrix.rows(), matrix.columns}, matrix.values.data());
}

Matrix to_matrix(const Array& array) {
  return {static_cast<std::size_t>(array.shape(1)), {array.data(), array.data() + array.size()}};
}

std::vector<std::vector<TokenId>> tokenize(const jobs::TextModel& model, const Texts& texts) {
  std::vector<std::vector<TokenId>> ids;
  for (const std::string& text : texts) ids.push_back(model.encode(text).tokens);
  return ids;
}

/// A classifier and the texts that it works on.
class Specimen {
 public:
  Specimen(const std::string& name, const Texts& texts, const Integers& labels,
           std::int64_t classes, std::optional<double> dropout)
      : model_(jobs::open_task_model({.name = name, .max_length = 128, .dropout = dropout},
                                     jobs::Weights::fetch)),
        ids_(tokenize(model_, texts)),
        examples_{.sequences = {ids_.begin(), ids_.end()}, .labels = labels},
        classifier_(model_.config, classes),
        weights_(model_.initial_weights(classifier_.layout(), 0)) {}

  std::map<std::string, Array> weights() const { return by_name(weights_); }

  Array logits() const {
    return to_array(train::predict_logits(classifier_, weights_, examples_.sequences));
  }

  std::map<std::string, Array> gradients(const std::vector<std::size_t>& batch) const {
    train::Trainer trainer(classifier_, weights_, examples_, 0);
    trainer.add_gradients(batch);
    return by_name(trainer.gradients());
  }

  double step(const std::vector<std::size_t>& batch, double learning_rate) {
    if (!trainer_) trainer_.emplace(classifier_, weights_, examples_, 0);
    return trainer_->step(batch, learning_rate);
  }

  double fine_tune(double learning_rate, std::size_t epochs, std::size_t batch_size) const {
    return train::fine_tune(classifier_, weights_, examples_, {learning_rate, epochs, batch_size},
                            0);
  }

 private:
  std::map<std::string, Array> by_name(const at::Tensor& flat) const {
    std::map<std::string, Array> arrays;
    for (const auto& entry : classifier_.layout().entries()) {
      arrays[entry.name] = Array(entry.slot.shape, entry.slot.in(flat).const_data_ptr<float>());
    }
    return arrays;
  }

  jobs::TextModel model_;
  std::vector<std::vector<TokenId>> ids_;
  train::Examples examples_;
  nn::Classifier classifier_;
  at::Tensor weights_;
  std::optional<train::Trainer> trainer_;
};

auto token_ids(const std::string& name, const Texts& texts, std::size_t max_length) {
  return tokenize(
      jobs::open_task_model({.name = name, .max_length = max_length}, jobs::Weights::skip), texts);
}

Array embed(const std::string& name, const Texts& texts) {
  const jobs::TextModel model = jobs::open_sentence_model({name}, jobs::Weights::fetch).value();
  const nn::SentenceEncoder encoder(model.config, model.pooling);
  const auto ids = tokenize(model, texts);
  return to_array(train::embed(encoder, model.initial_weights(encoder.layout(), 0),
                               std::vector<Tokens>(ids.begin(), ids.end())));
}

auto read_rows(const std::string& path, const std::string& encoding) {
  std::vector<std::array<std::string, 2>> rows;
  data::read_rows(path, {.name = "test", .encoding = encoding}, [&](const data::RawRow& row) {
    rows.push_back({std::string(row.text), std::string(row.label)});
  });
  return rows;
}

auto likeness_to_errors(const Array& pool, const Array& target, const std::vector<bool>& errors) {
  return acquire::likeness_to_errors({.pool_size = static_cast<std::size_t>(pool.shape(0)),
                                      .pool_embeddings = to_matrix(pool),
                                      .target_embeddings = to_matrix(target),
                                      .half_b_errors = errors});
}

auto metrics(const Integers& truth, const Integers& predicted) {
  std::map<std::string, double> scores;
  for (const stats::Metric& metric : stats::classification_metrics()) {
    scores[metric.name] = metric.score(truth, predicted);
  }
  return scores;
}

}  // namespace

PYBIND11_MODULE(engine, module) {
  py::register_exception<InputError>(module, "InputError");
  module.def("configure_cpu", nn::ops::configure_cpu)
      .def("token_ids", token_ids)
      .def("embed", embed)
      .def("read_rows", read_rows)
      .def("stratified_folds", acquire::stratified_folds)
      .def("likeness_to_errors", likeness_to_errors)
      .def("metrics", metrics);
  py::class_<Specimen>(module, "Specimen")
      .def(py::init<const std::string&, const Texts&, const Integers&, std::int64_t,
                    std::optional<double>>(),
           py::arg("name"), py::arg("texts"), py::arg("labels"), py::arg("classes"),
           py::arg("dropout") = py::none())
      .def("weights", &Specimen::weights)
      .def("logits", &Specimen::logits)
      .def("gradients", &Specimen::gradients)
      .def("step", &Specimen::step)
      .def("fine_tune", &Specimen::fine_tune);
}

}  // namespace domsweep
