// The engine's insides as a Python module, for tests and benchmarks alone.

#include <ATen/ops/from_blob.h>
#include <hwy/targets.h>

#include <map>

#include "device/specimen.hpp"
#include "domsweep/acquire/folds.hpp"
#include "domsweep/data/questions.hpp"
#include "domsweep/data/readers.hpp"
#include "domsweep/nn/classifier.hpp"
#include "domsweep/stats/answers.hpp"
#include "domsweep/stats/metrics.hpp"
#include "domsweep/train/inference.hpp"
#include "jobs/load.hpp"
#include "jobs/planning/materials.hpp"
#include "reference/learning.hpp"
#include "reference/orders.hpp"
#include "statistics.hpp"

namespace domsweep {
namespace {

using Texts = std::vector<std::string>;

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
      device, std::make_unique<nn::Classifier>(model.config, 5),
      Lesson::of_classes(tokenize(model, texts), labels, 5),
      [&](const nn::Layout& layout) { return model.initial_weights(layout, 0); });
}

auto token_ids(const std::string& name, const Texts& texts, std::size_t max_length) {
  return tokenize(
      jobs::open_task_model({.name = name, .max_length = max_length}, jobs::Weights::skip), texts);
}

auto pair_ids(const std::string& name,
              const std::vector<std::pair<std::string, std::string>>& pairs,
              std::size_t max_length) {
  const jobs::TextModel model =
      jobs::open_task_model({.name = name, .max_length = max_length}, jobs::Weights::skip);
  std::vector<std::pair<std::vector<TokenId>, std::size_t>> all;
  for (const auto& [first, second] : pairs) {
    const text::Encoding encoding = model.tokenizer->encode_pair(first, second, max_length);
    all.emplace_back(encoding.tokens, std::min(encoding.second_text, encoding.tokens.size()));
  }
  return all;
}

auto token_texts(const std::string& name, const Texts& texts) {
  const jobs::TextModel model =
      jobs::open_task_model({.name = name, .max_length = 3}, jobs::Weights::skip);
  std::vector<Texts> all;
  for (const std::string& text : texts) {
    Texts& parts = all.emplace_back();
    for (const ByteRange origin : model.tokenizer->split(text, text.size() * 4).origins)
      parts.emplace_back(origin.of(text));
  }
  return all;
}

class Embedder {
 public:
  Embedder(nn::Device device, const std::string& name, std::optional<bool> mean, bool int8)
      : compute_{.device = std::move(device), .int8 = int8},
        model_(jobs::open_sentence_model({.name = name, .mean_pooling = mean}, jobs::Weights::fetch)
                   .value()) {}

  Array embed_ids(const Ids& ids) const {
    return to_array(
        train::embed(encoder_, weights_, std::vector<Tokens>(ids.begin(), ids.end()), compute_));
  }
  Array embed(const Texts& texts) const { return embed_ids(tokenize(model_, texts)); }

 private:
  train::Compute compute_;
  jobs::TextModel model_;
  nn::SentenceEncoder encoder_{model_.config, model_.pooling};
  at::Tensor weights_ = model_.initial_weights(encoder_.layout(), 0);
};

nn::Device open_cpu(int threads, bool allow_bf16) {
  return nn::open_cpu(threads, allow_bf16 ? nn::best_cpu_products() : nn::CpuProducts::fp32);
}

at::Tensor view(Array& array) {
  return at::from_blob(array.mutable_data(), {array.shape(0), array.shape(1)});
}

void multiply(Array left, Array right) {
  const at::Tensor result = view(left).new_empty({left.shape(0), right.shape(1)});
  nn::ops::on(result).multiply(result, view(left), view(right), {});
}

/// input x weights', so many times over.
Array multiply_in_int8(Array input, Array weights, int times) {
  Array result({input.shape(0), weights.shape(0)});
  const auto matrix = nn::ops::on(view(input)).quantize(view(weights));
  for (int time = 0; time < times; ++time) matrix->multiply(view(result), view(input), {});
  return result;
}

auto read_rows(const std::string& path, const std::string& encoding) {
  std::vector<std::array<std::string, 2>> rows;
  data::read_rows(path, {.name = "test", .encoding = encoding}, [&](const data::RawRow& row) {
    rows.push_back({std::string(row.text), std::string(row.label)});
  });
  return rows;
}

/// Each as its question, passage, answers and the text at the first one's place.
auto read_questions(const std::string& path) {
  py::list rows;
  data::read_questions(path, {.name = "test"}, [&](const data::RawQuestion& raw) {
    const auto placed = raw.claimed ? data::place_answer(raw.passage, *raw.claimed) : std::nullopt;
    rows.append(py::make_tuple(raw.question, raw.passage, raw.answers,
                               placed ? placed->range.of(raw.passage) : ""));
  });
  return rows;
}

/// The first domain's pool under the study's model, with no training.
py::dict examine(const nn::Device& device, const std::string& file, const Texts& overrides,
                 bool run_model) {
  const config::Study study = jobs::load_study(config::Document::read(file), overrides);
  const jobs::Materials materials(study, data::load_corpus(study), {},
                                  jobs::open_models(study, false, jobs::Weights::fetch), {device});
  const jobs::RowSet pool(materials.corpus, 0, materials.corpus.domains[0].pool);
  const jobs::RowList& rows = pool.list();
  const auto encoded = materials.problem->encode(pool.texts().inputs());
  py::dict found;
  found["rows"] = py::list();
  for (const data::Row* row : rows) {
    found["rows"].attr("append")(
        py::make_tuple(row->text, *row->passage, row->answers,
                       py::make_tuple(row->answer.begin, row->answer.end)));
  }
  Lesson lesson{.targets = encoded->gold_targets(rows)};
  for (const Tokens sequence : encoded->sequences) {
    lesson.ids.emplace_back(sequence.begin(), sequence.end());
    lesson.second_texts.push_back(sequence.second_text);
  }
  found["ids"] = lesson.ids;
  found["second_texts"] = lesson.second_texts;
  found["targets"] = lesson.targets;
  found["specimen"] = std::make_unique<Specimen>(
      device, materials.task_model.network(), lesson,
      [&](const nn::Layout& layout) { return materials.models.task.initial_weights(layout, 0); });
  if (!run_model) return found;

  const auto readings = materials.learner(study.train.settings.front(), 0)
                            .start(materials.compute)
                            .read(pool.texts());
  found["predictions"] = jobs::predictions_in(readings);
  found["scores"] = materials.problem->score(rows, jobs::predictions_in(readings));
  found["uncertainty"] = py::list();
  for (const jobs::Reading& reading : readings)
    found["uncertainty"].attr("append")(reading.uncertainty);
  return found;
}

auto discriminate(const Array& pool, const Array& half_b,
                  const std::optional<std::vector<bool>>& errors, int threads) {
  const acquire::Evidence evidence{.source_sizes = {static_cast<std::size_t>(pool.shape(0))},
                                   .threads = threads,
                                   .pool_embeddings = rows_of(pool),
                                   .target_embeddings = rows_of(half_b),
                                   .half_b_size = static_cast<std::size_t>(half_b.shape(0)),
                                   .half_b_errors = errors.value_or(std::vector<bool>())};
  return acquire::method_named(errors ? "dal-e" : "dal-t").score(evidence).main;
}

auto score_rows(const std::string& method, const std::map<std::string, Array>& arrays,
                std::size_t budget, std::uint64_t seed) {
  const auto rows = [&](const char* name) {
    return arrays.contains(name) ? rows_of(arrays.at(name)) : acquire::Rows();
  };
  return acquire::method_named(method)
      .score({.source_sizes = {rows("pool").size()},
              .seed = seed,
              .budget = budget,
              .probabilities = rows("probabilities"),
              .pool_embeddings = rows("pool"),
              .target_embeddings = rows("target"),
              .labelled_embeddings = rows("labelled"),
              .labelled_probabilities = rows("labelled_probabilities"),
              .spare_embeddings = rows("spare")})
      .main;
}

auto metrics(const Integers& truth, const Integers& predicted) {
  std::map<std::string, double> scores;
  for (const stats::Metric& metric : stats::classification_metrics())
    scores[metric.name] = metric.score(truth, predicted);
  return scores;
}

auto score_answer(const std::string& answer, const Texts& golds) {
  const stats::AnswerScore score = stats::score_answer(answer, golds);
  return std::pair(score.f1, score.exact_match);
}

/// Turns off the instruction sets that are better than the one named. Returns the best one left.
std::string limit_instructions(const std::string& name) {
  const std::map<std::string, std::int64_t> targets{
      {"best", 1}, {"AVX2", HWY_AVX2}, {"SSE2", HWY_SSE2}};
  hwy::DisableTargets(targets.at(name) - 1);  // A better target has a lower bit.
  const std::int64_t left = hwy::SupportedTargets();
  hwy::GetChosenTarget().Update(left);
  return hwy::TargetName(left & -left);
}

}  // namespace

PYBIND11_MODULE(engine, module) {
  py::register_exception<InputError>(module, "InputError");
  bind_training(module);
  bind_statistics(module);
  bind_orders(module);
  bind_learning(module);
  py::class_<Embedder>(module, "Embedder")
      .def(py::init<nn::Device, const std::string&, std::optional<bool>, bool>(), py::arg("device"),
           py::arg("name"), py::arg("mean"), py::arg("int8") = false)
      .def("embed", &Embedder::embed)
      .def("embed_ids", &Embedder::embed_ids);
  module.def("open_cpu", open_cpu, py::arg("threads"), py::arg("allow_bf16") = false)
      .def("open_cpu_with_onednn",
           [](int threads) { return nn::open_cpu(threads, nn::CpuProducts::onednn); })
      .def("cpu_has_bf16", [] { return nn::best_cpu_products() != nn::CpuProducts::fp32; })
      .def("multiply_in_int8", multiply_in_int8)
      .def("limit_instructions", limit_instructions)
      .def("load", load)
      .def("token_ids", token_ids)
      .def("pair_ids", pair_ids)
      .def("token_texts", token_texts)
      .def("multiply", multiply)
      .def("read_rows", read_rows)
      .def("read_questions", read_questions)
      .def("examine", examine)
      .def("stratified_folds", acquire::stratified_folds)
      .def("discriminate", discriminate)
      .def("score_rows", score_rows)
      .def("metrics", metrics)
      .def("normalize_answer", stats::normalize_answer)
      .def("score_answer", score_answer);
}

}  // namespace domsweep
