#include "learning.hpp"

#include "domsweep/stats/calibration.hpp"
#include "jobs/learn/auto_recipe.hpp"
#include "jobs/learn/self_training.hpp"

namespace domsweep {
namespace {

Matrix matrix_of(const Array& array) {
  return {static_cast<std::size_t>(array.shape(1)), {array.data(), array.data() + array.size()}};
}

jobs::LabelledVectors labelled(const Array& vectors, const std::vector<std::size_t>& classes) {
  return {std::ranges::max(classes) + 1, matrix_of(vectors), classes};
}

}  // namespace

void bind_learning(py::module_& module) {
  using Numbers = std::vector<std::size_t>;
  module
      .def("probe_logits",
           [](const Array& vectors, const Numbers& classes, double balance, const Array& others,
              bool self_trained) {
             const Matrix unlabelled = matrix_of(others);
             return to_array(jobs::self_train(labelled(vectors, classes), balance,
                                              self_trained ? unlabelled : Matrix())
                                 .logits(unlabelled.row_views()));
           })
      .def("held_out_logits",
           [](const Array& vectors, const Numbers& classes, const Numbers& folds,
              std::size_t fewest_rows) {
             return to_array(
                 jobs::held_out_logits(labelled(vectors, classes), folds, 1, fewest_rows));
           })
      .def("calibrating_temperature",
           [](const Array& logits, const Integers& truth) {
             return stats::calibrating_temperature(matrix_of(logits), truth);
           })
      .def("share_interval",
           [](double share, std::size_t trials) {
             const stats::Interval found = stats::share_interval(share, trials);
             return std::pair(found.low, found.high);
           })
      .def("name_classes", [](const std::vector<std::string>& labels) {
        std::vector<std::string> texts;
        for (const data::Row& row : jobs::name_classes(labels, {})) texts.push_back(row.text);
        return texts;
      });
}

}  // namespace domsweep
