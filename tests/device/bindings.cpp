#include <ATen/ops/from_blob.h>
#include <ATen/ops/ones.h>
#include <ATen/ops/zeros.h>

#include "device/simulated_gpu.hpp"
#include "device/specimen.hpp"
#include "device/traffic.hpp"
#include "domsweep/nn/classifier.hpp"
#include "domsweep/nn/mean_classifier.hpp"
#include "domsweep/nn/span_finder.hpp"
#include "domsweep/nn/tagger.hpp"
#include "domsweep/train/nccl.hpp"
#include "domsweep/train/self_check.hpp"

namespace domsweep {
namespace {

using Shape = std::map<std::string, double>;

at::ScalarType precision_named(const std::string& name) {
  return std::map<std::string, at::ScalarType>{
      {"fp32", at::kFloat}, {"fp16", at::kHalf}, {"bf16", at::kBFloat16}}
      .at(name);
}

/// Heads are named as transformers' classes end.
train::CheckedModel describe(const Shape& shape, const std::string& head) {
  const auto size = [&](const char* key) { return static_cast<std::int64_t>(shape.at(key)); };
  nn::EncoderConfig config{.architecture = static_cast<nn::Architecture>(size("architecture")),
                           .vocabulary = size("vocabulary"),
                           .positions = size("positions"),
                           .first_position = size("first_position"),
                           .token_types = size("token_types"),
                           .layers = size("layers"),
                           .width = size("width"),
                           .heads = size("heads"),
                           .inner_width = size("inner_width")};
  config.set_dropout(static_cast<float>(shape.at("dropout")));
  config.attention_dropout = static_cast<float>(shape.at("attention_dropout"));
  if (config.architecture == nn::Architecture::modernbert) {
    config.norm_epsilon = 1e-5F;
    config.head.pools_mean = size("pools_mean") != 0;
  }
  return {config,
          [head, columns = size("columns")](const auto& encoder) -> std::unique_ptr<nn::Model> {
            if (head == "QuestionAnswering") return std::make_unique<nn::SpanFinder>(encoder);
            if (head == "Multilabel")
              return std::make_unique<nn::Classifier>(encoder, columns, nn::Loss::sigmoid);
            if (head == "Mean") return std::make_unique<nn::MeanClassifier>(encoder, columns);
            if (head == "TokenClassification")
              return std::make_unique<nn::Tagger>(encoder, columns);
            return std::make_unique<nn::Classifier>(encoder, columns);
          }};
}

std::unique_ptr<Specimen> copy_model(const nn::Device& device, const Shape& shape,
                                     const std::string& head, const Arrays& weights, Ids ids,
                                     std::vector<std::vector<float>> targets) {
  const train::CheckedModel model = describe(shape, head);
  return std::make_unique<Specimen>(
      device, model.with_head(model.config),
      Lesson{.ids = std::move(ids), .targets = std::move(targets)}, [&](const nn::Layout& layout) {
        at::Tensor flat = at::zeros({layout.size()});
        for (const auto& entry : layout.entries()) {
          const Array& values = weights.at(entry.name);
          std::copy_n(values.data(), values.size(), entry.slot.in(flat).data_ptr<float>());
        }
        return flat;
      });
}

/// Against the simulated GPU, since the CPU's own kernels need more than libtorch to build.
auto self_check(const nn::Device& device, const Shape& shape, const std::string& head) {
  const train::CheckedGpu checked = train::check_gpu(
      device, describe(shape, head), [] { return simulated::open_gpu(at::kFloat); });
  return std::pair(checked.share_of_tolerance, checked.warnings);
}

#ifdef DOMSWEEP_CUDA
nn::Device open_gpu(int index, const std::string& precision, bool fast) {
  static std::map<int, std::shared_ptr<const nn::Gpu>> found;  // Each keeps its streams.
  if (!found.contains(index)) found[index] = nn::cuda_driver().find(index);
  return found[index]->open(precision_named(precision), {fast, fast, fast, fast});
}

/// Waiting for the device breaks a capture. Returns the error, and what a graph then computes.
std::pair<std::string, float> spoil_a_capture(const nn::Device& device) {
  const at::Tensor value = at::ones({}, device.fp32());
  const auto recorder = nn::ops::on(value).make_recorder();
  std::string message;
  try {
    recorder->record([&] { value.add(1).item(); });
  } catch (const std::exception& error) {
    message = first_line(error);
  }
  const auto replay = recorder->record([&] { value.add_(value.add(1)); });
  replay();
  replay();
  return {message, value.item<float>()};
}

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

void bind_training(py::module_& module) {
  const py::call_guard<py::gil_scoped_release> without_gil;
  py::class_<nn::Device>(module, "Device")
      .def_readonly("name", &nn::Device::name)
      .def("use_stream",
           [](const nn::Device& own, std::size_t stream) { own.gpu->use_stream(stream); })
      .def("fault", [](const nn::Device& own) { return own.gpu->fault(); })
      .def("peak_bytes", [](const nn::Device& own) { return own.gpu->memory().peak_bytes; });
  module.def("open_simulated_gpu", [](const std::string& precision) {
    return simulated::open_gpu(precision_named(precision));
  });
  module.def("self_check", self_check);
  module.def("count_traffic", [](const py::function& work) {
    const auto [launches, bytes] = simulated::Traffic::of([&] { work(); });
    return std::pair(launches, bytes);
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
      .def("steps", &Specimen::steps, without_gil)
      .def("fine_tune", &Specimen::fine_tune, py::arg("rate"), py::arg("epochs"),
           py::arg("batch_size"), py::arg("warmup") = 0, py::arg("weight_decay") = 0, without_gil);
#ifdef DOMSWEEP_CUDA
  module.def("count_gpus", nn::cuda_driver().count)
      .def("open_gpu", open_gpu, py::arg("index"), py::arg("precision"), py::arg("fast") = true)
      .def("spoil_a_capture", spoil_a_capture)
      .def("new_nccl_id", [] { return py::bytes(train::new_nccl_id()); })
      .def("nccl_sum", nccl_sum);
#else
  module.def("count_gpus", [] { return 0; });
#endif
}

}  // namespace domsweep
