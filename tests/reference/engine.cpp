// The engine's insides as a Python module, for tests and benchmarks alone.

#include "device/specimen.hpp"
#include "domsweep/acquire/method.hpp"
#include "domsweep/acquire/scores.hpp"
#include "domsweep/data/readers.hpp"
#include "domsweep/stats/metrics.hpp"
#include "domsweep/train/inference.hpp"

#include "jobs/models.hpp"

namespace domsweep {
namespace {

using Texts = std::vector<std::string>;

Matrix to_matrix(const Array& array) {
  return {static_cast<std::size_t>(array.shape(1)), {array.data(), array.data() + array.size()}};
}

Ids tokenize(const jobs::TextModel& model, const Texts& texts) {
  Ids ids;
  ids.reserve(texts.size());
  for (const std::string& text : texts) ids.push_back(model.encode(text).tokens);
  return ids;
}

std::unique_ptr<Specimen> load(const nn::Device& device, const std::string& name,
                               const Texts& texts, const Integers& labels,
                               std::optional<double> dropout) {
  const jobs::TextModel model = jobs::open_task_model(
      {.name = name, .max_length = 128, .dropout = dropout}, jobs::Weights::fetch);
  return std::make_unique<Specimen>(
      device, model.config, 5, tokenize(model, texts), labels,
      [&](const nn::Layout& layout) { return model.initial_weights(layout, 0); });
}

auto token_ids(const std::string& name, const Texts& texts, std::size_t max_length) {
  return tokenize(
      jobs::open_task_model({.name = name, .max_length = max_length}, jobs::Weights::skip), texts);
}

Array embed(const nn::Device& device, const std::string& name, const Texts& texts) {
  const jobs::TextModel model = jobs::open_sentence_model({name}, jobs::Weights::fetch).value();
  const nn::SentenceEncoder encoder(model.config, model.pooling);
  const auto ids = tokenize(model, texts);
  return to_array(train::embed(encoder, model.initial_weights(encoder.layout(), 0),
                               std::vector<Tokens>(ids.begin(), ids.end()), {device}));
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
  bind_training(module);
  module.def("open_cpu", nn::open_cpu)
      .def("load", load)
      .def("token_ids", token_ids)
      .def("embed", embed)
      .def("read_rows", read_rows)
      .def("stratified_folds", acquire::stratified_folds)
      .def("likeness_to_errors", likeness_to_errors)
      .def("metrics", metrics);
}

}  // namespace domsweep
