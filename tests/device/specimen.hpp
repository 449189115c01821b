#pragma once

#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include <optional>

#include "domsweep/core/matrix.hpp"
#include "domsweep/train/fine_tune.hpp"

namespace domsweep {

namespace py = pybind11;
using Array = py::array_t<float, py::array::c_style | py::array::forcecast>;
using Arrays = std::map<std::string, Array>;
using Ids = std::vector<std::vector<TokenId>>;
using Integers = std::vector<std::int64_t>;

inline Array to_array(const Matrix& matrix) {
  return Array({matrix.rows(), matrix.columns}, matrix.values.data());
}

struct Lesson {
  Ids ids;
  std::vector<std::size_t> second_texts;  ///< May be empty.
  std::vector<std::vector<float>> targets;

  static Lesson of_classes(Ids ids, const Integers& labels, std::size_t classes);
};

/// A model and the examples that it works on.
class Specimen {
 public:
  Specimen(nn::Device device, std::shared_ptr<const nn::Model> model, Lesson lesson,
           const std::function<at::Tensor(const nn::Layout&)>& make_weights);

  Arrays weights() const { return by_name(state_.weights); }
  void add_to_weights(const Arrays& changes);
  Array logits() const;
  Array sampled_logits(const std::vector<std::uint64_t>& seeds) const;
  Array logits_of(const std::vector<std::size_t>& rows, bool dropout) const;
  std::pair<double, Arrays> loss_and_gradients(const std::vector<std::size_t>& batch);

  /// Returns the last loss, and waits for the device only then.
  double steps(const std::vector<std::vector<std::size_t>>& batches, double learning_rate);

  /// Returns the last epoch's loss.
  double fine_tune(double learning_rate, std::size_t epochs, std::size_t batch_size, double warmup,
                   double weight_decay);

  /// With these scores for the epochs. Returns how many epochs it took.
  std::size_t train_to_best(double learning_rate, std::size_t epochs, std::size_t batch_size,
                            std::size_t patience, const std::vector<double>& scores);

 private:
  Arrays by_name(const at::Tensor& flat) const;

  train::Compute compute_;
  Ids ids_;
  train::Examples examples_;
  std::shared_ptr<const nn::Model> model_;
  train::TrainingState state_;
  std::optional<train::Trainer> trainer_;
};

/// Adds what needs nothing but libtorch.
void bind_training(py::module_& module);

}  // namespace domsweep
