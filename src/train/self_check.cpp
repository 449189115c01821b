#include "domsweep/train/self_check.hpp"

#include <ATen/ops/arange.h>

#include <bit>
#include <future>
#include <numeric>

#include "domsweep/core/error.hpp"
#include "domsweep/nn/gpu.hpp"
#include "rehearsal.hpp"

namespace domsweep::train {
namespace {

struct FastPath {
  bool nn::FastPaths::* is_on;
  const char* name;
};

/// Those that cost least to turn off come first.
constexpr std::array fast_paths{
    FastPath{&nn::FastPaths::several_streams, "several trials at a time"},
    FastPath{&nn::FastPaths::graphs, "CUDA graphs"},
    FastPath{&nn::FastPaths::flash_attention, "FlashAttention"},
    FastPath{&nn::FastPaths::tensor_core_attention, "attention on tensor cores"}};

/// Sets of those to leave out, as bits, the smallest first.
std::vector<unsigned> sets_to_leave_out() {
  std::vector<unsigned> sets((1U << fast_paths.size()) - 1);
  std::iota(sets.begin(), sets.end(), 1);
  std::ranges::stable_sort(sets, {}, [](unsigned set) { return std::popcount(set); });
  return sets;
}

/// The largest error allowed in a tensor, relative to its norm.
double tolerance_of(at::ScalarType precision) {
  if (precision == at::kBFloat16) return 0.15;
  return precision == at::kHalf ? 0.06 : 0.01;
}

struct Verdict {
  double share_of_tolerance = 0;
  std::string worst;
  bool threw = false;

  bool passed() const { return share_of_tolerance <= 1; }
};

Verdict compare(const Rehearsal::Results& found, const Rehearsal::Results& expected,
                double tolerance) {
  Verdict verdict;
  for (const auto& [name, right] : expected) {
    const double norm = std::max(right.values.norm().item<double>(), right.least_norm);
    const double error = found.at(name).values.sub(right.values).norm().item<double>() / norm;
    if (!std::isfinite(error)) return {INFINITY, name + " is not finite"};
    const double share = error / tolerance;
    if (share > verdict.share_of_tolerance)
      verdict = {share, fmt::format("{} is {:.1f}% off the CPU's", name, 100 * error)};
  }
  return verdict;
}

/// On two streams at once, if the device is to use several.
Verdict rehearse(const Rehearsal& rehearsal, const nn::Device& device,
                 const Rehearsal::Results& expected) {
  const auto on_stream = [&](std::size_t stream) {
    device.gpu->use_stream(stream);
    return compare(rehearsal.run(device), expected, tolerance_of(device.precision));
  };
  if (!device.fast_paths.several_streams) return on_stream(0);
  std::future<Verdict> beside = std::async(std::launch::async, on_stream, 1);
  return std::ranges::max({on_stream(0), beside.get()}, {}, &Verdict::share_of_tolerance);
}

void require_fit(const nn::EncoderConfig& config) {
  const std::int64_t head_width = config.width / config.heads;
  if (config.width <= nn::ops::widest_encoder_on_gpu && head_width <= nn::ops::widest_head_on_gpu)
    return;
  throw InputError(
      "the model is {} wide with heads of {}, and a GPU takes up to {} and {}; use --device cpu",
      config.width, head_width, nn::ops::widest_encoder_on_gpu, nn::ops::widest_head_on_gpu);
}

}  // namespace

CheckedGpu check_gpu(const nn::Device& device, const CheckedModel& model,
                     const std::function<nn::Device()>& open_cpu) {
  require_fit(model.config);
  const Rehearsal rehearsal(model);
  const Rehearsal::Results expected = rehearsal.run(open_cpu());
  const auto failure = [&](const std::string& cause) {
    return DeviceFault("the {} failed its self-check: {}", device.name, cause);
  };
  const auto open = [&](const nn::FastPaths& paths) {
    return device.gpu->open(device.precision, paths);
  };
  const auto judge = [&](const nn::FastPaths& paths) -> Verdict {
    try {
      return rehearse(rehearsal, open(paths), expected);
    } catch (const Stopped&) {
      throw;
    } catch (const std::exception& error) {
      if (device.gpu->fault()) throw failure(first_line(error));
      return {INFINITY, first_line(error), true};
    }
  };

  const Verdict first = judge(device.fast_paths);
  if (first.passed()) return {device, {}, first.share_of_tolerance};
  nn::FastPaths none;
  for (const FastPath& path : fast_paths) none.*path.is_on = false;
  if (const Verdict plain = judge(none); !plain.passed()) throw failure(plain.worst);

  for (const unsigned left_out : sets_to_leave_out()) {
    nn::FastPaths paths = device.fast_paths;
    std::vector<std::string> warnings;
    for (std::size_t i = 0; i < fast_paths.size(); ++i) {
      if ((left_out >> i & 1) == 0 || !std::exchange(paths.*fast_paths[i].is_on, false)) continue;
      warnings.push_back(fmt::format("the {} goes on without {}, which failed its self-check: {}",
                                     device.name, fast_paths[i].name, first.worst));
    }
    if (std::ssize(warnings) < std::popcount(left_out)) continue;
    const Verdict verdict = judge(paths);
    if (!verdict.passed()) continue;
    // A card that is wrong only now and then must not have that blamed on a fast path.
    if (!first.threw && judge(device.fast_paths).passed())
      throw failure(first.worst + ", but not every time");
    return {open(paths), warnings, verdict.share_of_tolerance};
  }
  throw failure(first.worst);
}

void check_sums(const Compute& compute) {
  Team& team = *compute.team;
  const at::Tensor pattern =
      at::arange(compute.values_per_bucket, compute.device.fp32()).fmod_(251);
  const at::Tensor sums = pattern.mul(static_cast<double>(team.rank() + 1));
  team.start(sums);
  team.finish();
  const auto size = static_cast<double>(team.size());
  if (!sums.equal(pattern.mul(size * (size + 1) / 2)))
    throw DeviceFault("a sum over the {} ranks of a trial came out wrong", team.size());
}

}  // namespace domsweep::train
