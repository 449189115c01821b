#include "device/simulated_gpu.hpp"

#include <map>

#include "device/counted_kernels.hpp"

namespace domsweep::simulated {
namespace {

constexpr const char* illegal_access = "an illegal memory access was encountered";

class Recorder final : public ops::Recorder {
 public:
  explicit Recorder(const Gpu& gpu) : gpu_(gpu) {}

  std::function<void()> record(const std::function<void()>& work) override {
    TORCH_CHECK(!gpu_.has(Fault::failed_capture), "operation not permitted when capturing");
    TORCH_CHECK_WITH(OutOfMemoryError, !gpu_.has(Fault::no_memory_for_graphs), "out of memory");
    ++gpu_.recordings;
    return [&gpu = gpu_, work, replays = 0]() mutable {
      if (++replays == 1 || !gpu.has(Fault::stale_replay)) work();
    };
  }

 private:
  const Gpu& gpu_;
};

template <class Thread, class T>
class Kernels final : public CountedKernels<Thread, T> {
  using Base = CountedKernels<Thread, T>;

 public:
  Kernels(const Gpu& gpu, const nn::FastPaths& paths)
      : Base(paths.tensor_core_attention),
        owner_(gpu.shared_from_this()),
        gpu_(gpu),
        paths_(paths) {}

  void apply_dropout(const at::Tensor& values, const ops::Dropout& dropout) const override {
    ops::Dropout drawn = dropout;
    if (gpu_.has(Fault::wrong_dropout)) ++drawn.site;
    Base::apply_dropout(values, drawn);
  }

  void gelu_backward(const at::Tensor& input, const at::Tensor& gradient,
                     const at::Tensor& bias_gradient) const override {
    Base::gelu_backward(input, gradient, bias_gradient);
    if (gpu_.has(Fault::wrong_gradient) || (gpu_.has(Fault::wrong_now_and_then) && gpu_.steps == 0))
      gradient.mul_(1.5);
  }

  ops::Attended attend(const ops::Attention& attention) const override {
    ++gpu_.attentions;
    if (gpu_.has(Fault::lost_card)) throw std::runtime_error(illegal_access);
    if (gpu_.has(Fault::failed_launch))
      throw std::runtime_error("CUDA error: CUBLAS_STATUS_EXECUTION_FAILED");
    ops::Attended result = Base::attend(attention);
    if ((gpu_.has(Fault::wrong_flash_attention) && paths_.flash_attention) ||
        (gpu_.has(Fault::wrong_tensor_cores) && paths_.tensor_core_attention) ||
        (gpu_.has(Fault::wrong_in_fp32) && std::is_same_v<T, float>) ||
        (gpu_.has(Fault::wrong_second_stream) && nn::Gpu::current_stream() > 0))
      result.context.neg_();
    if (gpu_.has(Fault::nan)) result.context.fill_(NAN);
    return result;
  }

  void adam_update(const ops::AdamState& state, const at::Tensor& gradient_scale,
                   const ops::AdamStep& step) const override {
    ops::AdamStep taken = step;
    if (gpu_.has(Fault::wrong_update)) taken.step_size = 0;
    Base::adam_update(state, gradient_scale, taken);
    ++gpu_.steps;
  }

  std::unique_ptr<ops::Recorder> make_recorder() const override {
    return paths_.graphs ? std::make_unique<Recorder>(gpu_) : nullptr;
  }

 private:
  std::shared_ptr<const nn::Gpu> owner_;
  const Gpu& gpu_;
  nn::FastPaths paths_;
};

}  // namespace

Fault fault_named(std::string_view name) {
  static const std::map<std::string_view, Fault> faults{
      {"none", Fault::none},
      {"wrong_gradient", Fault::wrong_gradient},
      {"wrong_second_stream", Fault::wrong_second_stream},
      {"failed_capture", Fault::failed_capture},
      {"lost_card", Fault::lost_card},
      {"failed_launch", Fault::failed_launch},
      {"nan", Fault::nan}};
  return faults.at(name);
}

Gpu::Gpu(const Settings& chosen)
    : nn::Gpu({.name = "simulated GPU", .capability = chosen.capability, .software = "no CUDA"}),
      settings(chosen) {}

std::optional<std::string> Gpu::fault() const {
  if (has(Fault::lost_card)) return illegal_access;
  return std::nullopt;
}

std::shared_ptr<const ops::Kernels> Gpu::make_kernels(at::ScalarType precision,
                                                      const nn::FastPaths& paths) const {
  if (settings.whole_warps) {
    if (precision == at::kHalf)
      return std::make_shared<Kernels<CardThread, at::Half>>(*this, paths);
    TORCH_CHECK(precision == at::kFloat);
    return std::make_shared<Kernels<CardThread, float>>(*this, paths);
  }
  if (precision == at::kBFloat16)
    return std::make_shared<Kernels<OneThread, at::BFloat16>>(*this, paths);
  if (precision == at::kHalf) return std::make_shared<Kernels<OneThread, at::Half>>(*this, paths);
  return std::make_shared<Kernels<OneThread, float>>(*this, paths);
}

}  // namespace domsweep::simulated
