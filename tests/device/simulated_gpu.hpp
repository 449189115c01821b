#pragma once

// The GPU's kernels, buckets and replays, run on the CPU.

#include <ATen/Parallel.h>

#include <barrier>
#include <numeric>
#include <thread>

#include "domsweep/nn/device.hpp"
#include "nn/ops/warp/warp_kernels.hpp"

namespace domsweep::simulated {

using nn::ops::warp::Index;

struct OneLane {
  static constexpr int size = 1;
  int lane = 0;

  static float sum(float value) { return value; }

  static void launch(Index items, const auto& kernel) {
    at::parallel_for(0, items, 64, [&](Index begin, Index end) {
      for (Index item = begin; item < end; ++item) kernel(OneLane(), item);
    });
  }
};

/// A thread a lane. It is slow, but shows whether the lanes share out the columns rightly.
struct ThreeLanes {
  static constexpr int size = 3;
  int lane;
  std::array<float, size>& values;
  std::barrier<>& in_step;

  float sum(float value) const {
    values[lane] = value;
    in_step.arrive_and_wait();
    const float total = std::reduce(values.begin(), values.end());
    in_step.arrive_and_wait();
    return total;
  }

  static void launch(Index items, const auto& kernel) {
    std::array<float, size> values{};
    std::barrier<> in_step(size);
    std::array<std::jthread, size> threads;
    for (int lane = 0; lane < size; ++lane) {
      threads[lane] = std::jthread([&, lane] {
        for (Index item = 0; item < items; ++item) kernel(ThreeLanes{lane, values, in_step}, item);
      });
    }
  }
};

struct Recorder final : nn::ops::Recorder {
  static inline int recordings = 0;

  std::function<void()> record(const std::function<void()>& work) override {
    ++recordings;
    return work;
  }
};

template <class Warp, class T>
struct Kernels final : nn::ops::warp::WarpKernels<Warp, T> {
  std::unique_ptr<nn::ops::Recorder> make_recorder() const override {
    return std::make_unique<Recorder>();
  }
};

/// Takes the place of the CPU's own kernels until a device is next opened.
template <class T, class Warp = OneLane>
nn::Device open_gpu() {
  static const Kernels<Warp, T> kernels;
  nn::ops::install(at::kCPU, kernels);
  return {.precision = c10::CppTypeToScalarType<T>(), .name = "simulated GPU"};
}

}  // namespace domsweep::simulated
