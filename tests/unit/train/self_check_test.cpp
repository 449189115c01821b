#include "domsweep/train/self_check.hpp"

#include "device/simulated_gpu.hpp"
#include "domsweep/nn/host_tensors.hpp"
#include "domsweep/nn/tagger.hpp"
#include "small_model.hpp"
#include "support.hpp"

namespace domsweep::train {
namespace {

using simulated::Fault;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

template <class Head, auto... columns>
CheckedModel with_head(const nn::EncoderConfig& config = small_config) {
  return {config, [](const auto& shrunk) { return std::make_unique<Head>(shrunk, columns...); }};
}

CheckedGpu check(const nn::Device& device,
                 const CheckedModel& model = with_head<nn::Classifier, 3>()) {
  return check_gpu(device, model, [] { return nn::open_cpu(1); });
}

CheckedGpu check(Fault fault) { return check(simulated::open_gpu(at::kBFloat16, {fault})); }

TEST(SelfCheck, PassesASoundGpuWithRoomToSpareForEveryArchitectureHeadAndPrecision) {
  for (const nn::EncoderConfig& config : small_configs()) {
    SCOPED_TRACE(config.traits().model_type);
    for (const CheckedModel& model :
         {with_head<nn::Classifier, 2>(config), with_head<nn::Classifier, 150>(config),
          with_head<nn::Tagger, 9>(config), with_head<nn::SpanFinder>(config)}) {
      for (const at::ScalarType precision : {at::kFloat, at::kHalf, at::kBFloat16}) {
        if (precision != at::kBFloat16 && config.architecture != nn::Architecture::distilbert)
          continue;
        const CheckedGpu checked = check(simulated::open_gpu(precision), model);
        EXPECT_THAT(checked.warnings, testing::IsEmpty());
        EXPECT_LT(checked.share_of_tolerance, 0.5) << checked.device.name;
      }
    }
  }
}

TEST(SelfCheck, StopsAtAnyWrongNumberAndNamesIt) {
  for (const auto& [fault, cause] :
       {std::pair(Fault::wrong_gradient, "the gradient of"),
        std::pair(Fault::wrong_dropout, "with dropout"),
        std::pair(Fault::wrong_update, "Adam's update"),
        std::pair(Fault::wrong_in_fp32, "the output in fp32"),
        std::pair(Fault::wrong_now_and_then, "not every time"), std::pair(Fault::nan, "NaN"),
        std::pair(Fault::failed_launch, "CUBLAS"),
        std::pair(Fault::lost_card, "illegal memory access")}) {
    EXPECT_THAT([&] { check(fault); },
                ThrowsMessage<DeviceFault>(AllOf(HasSubstr("self-check"), HasSubstr(cause))));
  }
}

TEST(SelfCheck, GoesOnWithoutJustThePathThatFails) {
  for (const auto& [fault, path] : {std::pair(Fault::stale_replay, "CUDA graphs"),
                                    std::pair(Fault::failed_capture, "CUDA graphs"),
                                    std::pair(Fault::wrong_flash_attention, "FlashAttention"),
                                    std::pair(Fault::wrong_tensor_cores, "tensor cores"),
                                    std::pair(Fault::wrong_second_stream, "several trials")}) {
    const CheckedGpu checked = check(fault);
    EXPECT_THAT(checked.warnings, ElementsAre(HasSubstr(path)));

    const SmallTask task(6, 70);
    const at::Tensor found = task.movement({checked.device});
    EXPECT_LT(relative_error(found, task.movement(on_cpu())), 0.3) << path;
  }
}

TEST(SelfCheck, RefusesAModelThatNoKernelFits) {
  nn::EncoderConfig wide = small_config;
  wide.width = 512;
  EXPECT_THAT(
      refusal([&] { check(simulated::open_gpu(at::kFloat), with_head<nn::SpanFinder>(wide)); }),
      HasSubstr("heads of 256"));
}

TEST(SelfCheck, FindsAWrongSum) {
  /// Its peer is rank 1, and holds twice what it does.
  struct Pair final : Team {
    std::size_t size() const override { return 2; }
    void start(const at::Tensor& values) override { values.mul_(3)[-1] += error; }
    float error = 0;
  } team;
  check_sums({.team = &team});
  team.error = 1;
  EXPECT_THROW(check_sums({.team = &team}), DeviceFault);
}

TEST(Cards, GetTheirFastestPrecisionOrAreRefused) {
  const auto open = [](int capability) {
    return std::make_shared<simulated::Gpu>(simulated::Settings{.capability = capability})->open();
  };
  EXPECT_THAT(refusal([&] { open(61); }), HasSubstr("compute capability 6.1"));
  for (const int capability : {70, 75}) {
    EXPECT_EQ(open(capability).arithmetic, "fp16 on a GPU");
    EXPECT_TRUE(open(capability).fast_paths.tensor_core_attention);
    EXPECT_FALSE(open(capability).fast_paths.flash_attention);
  }
  EXPECT_EQ(open(80).arithmetic, "bf16 on a GPU");
}

TEST(Cards, PredictInFp32OnRequestWhateverTheyTrainIn) {
  const SmallTask task(6, 70);
  const auto logits = [&](const Compute& compute) {
    return nn::view_of(task.logits(task.lively_weights(), {0, 6}, compute)).clone();
  };
  const at::Tensor expected = logits(on_cpu());
  for (const at::ScalarType precision : {at::kHalf, at::kBFloat16}) {
    const Compute compute{simulated::open_gpu(precision)};
    EXPECT_GT(relative_error(logits(compute), expected), 1e-4);
    const nn::ops::Fp32Products exactly;
    EXPECT_LT(relative_error(logits(compute), expected), 1e-5);
  }
}

TEST(Cards, NeverShareAKeyWithACpu) {
  using enum nn::CpuProducts;
  std::vector<std::string> found;
  for (const auto products : {onednn, bf16, fp32})
    found.push_back(nn::open_cpu(1, products).arithmetic);
  for (const at::ScalarType precision : {at::kFloat, at::kHalf, at::kBFloat16})
    found.push_back(simulated::open_gpu(precision).arithmetic);
  EXPECT_THAT(found, testing::UnorderedElementsAreArray(nn::arithmetics));
}

}  // namespace
}  // namespace domsweep::train
