#include "reference/orders.hpp"

#include "device/specimen.hpp"
#include "domsweep/acquire/method.hpp"
#include "domsweep/acquire/uncertainty.hpp"
#include "domsweep/nn/maps.hpp"
#include "domsweep/nn/small_models.hpp"
#include "domsweep/nn/tagger.hpp"
#include "domsweep/stats/spans.hpp"
#include "jobs/inputs/models.hpp"
#include "reference/statistics.hpp"

namespace domsweep {
namespace {

using Targets = std::vector<std::vector<float>>;

Matrix to_matrix(const Array& array) {
  return {static_cast<std::size_t>(array.shape(1)), {array.data(), array.data() + array.size()}};
}

/// `shape` is the vocabulary, or an image's height and width.
auto small_model(const nn::Device& device, const std::string& name, std::int64_t classes,
                 const Integers& shape, float dropout, const Ids& ids, const Targets& targets) {
  nn::SmallConfig config{.classes = classes, .dropout = dropout};
  if (shape.size() == 1) config.vocabulary = shape[0];
  if (shape.size() == 2)
    std::tie(config.image_height, config.image_width) = std::pair(shape[0], shape[1]);
  return std::make_unique<Specimen>(
      device, nn::find_small_kind(name)->make(config), Lesson{.ids = ids, .targets = targets},
      [](const nn::Layout& layout) { return nn::initial_weights(layout, nullptr, 0); });
}

auto tagger(const nn::Device& device, const std::string& name, std::int64_t tags, const Ids& ids,
            const Targets& targets) {
  const jobs::TextModel model =
      jobs::open_task_model({.name = name, .dropout = 0}, jobs::Weights::fetch);
  return std::make_unique<Specimen>(
      device, std::make_unique<nn::Tagger>(model.config, tags),
      Lesson{.ids = ids, .targets = targets},
      [&](const nn::Layout& layout) { return model.initial_weights(layout, 0); });
}

auto batch_bald(const Array& probabilities, std::size_t budget) {
  const acquire::Rows rows = rows_of(probabilities);
  return acquire::method_named("batchbald")
      .score({.source_sizes = {rows.size()}, .budget = budget, .sampled_probabilities = rows})
      .main;
}

}  // namespace

void bind_orders(py::module_& module) {
  module.def("small_model", small_model)
      .def("tagger", tagger)
      .def("batch_bald", batch_bald)
      .def("summarize_passes",
           [](const std::vector<float>& passes, std::size_t classes) {
             return acquire::summarize_passes(passes, classes);
           })
      .def("span_f1",
           [](const Integers& truth, const Integers& predicted,
              const std::vector<std::size_t>& lengths, const std::vector<std::string>& names) {
             return stats::span_f1(truth, predicted, lengths, names);
           })
      .def("principal_components",
           [](const Array& points, std::size_t count) {
             return to_array(nn::principal_components(to_matrix(points), count));
           })
      .def("tsne",
           [](const Array& points, std::size_t dimensions) {
             return to_array(nn::tsne(to_matrix(points), dimensions));
           })
      .def("k_means", [](const Array& points, std::size_t clusters) {
        return nn::k_means(to_matrix(points), clusters, 0);
      });
}

}  // namespace domsweep
