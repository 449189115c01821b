#pragma once

// The Threads of src/nn/ops/warp/warp.hpp, on the CPU. Blocks run one after another, so results
// repeat to the bit.

#include <barrier>
#include <cstring>
#include <thread>

#include "nn/ops/warp/warp.hpp"

namespace domsweep::simulated {

/// Full of NaNs, so that reading what nothing wrote shows.
template <class Kernel>
std::unique_ptr<typename Kernel::Shared> make_shared_memory() {
  auto shared = std::make_unique<typename Kernel::Shared>();
  std::memset(static_cast<void*>(shared.get()), 0xff, sizeof *shared);
  return shared;
}

struct OneThread {
  static constexpr int lanes = 1;
  static constexpr int most_warps = 1;
  int lane = 0;
  int warp = 0;

  static float sum(float value) { return value; }
  static void sync_warp() {}
  static void sync_block() {}
  static void add(float* address, float value) { *address += value; }

  template <class Kernel>
  static void launch(std::int64_t blocks, const Kernel& kernel) {
    const auto shared = make_shared_memory<Kernel>();
    for (int block = 0; block < blocks; ++block) kernel(OneThread(), *shared, block);
  }
};

struct SeveralThreads {
  static constexpr int lanes = 2;
  static constexpr int most_warps = 2;

  struct Warp {
    std::barrier<> in_step{lanes};
    std::array<float, lanes> values{};
  };

  int lane;
  int warp;
  Warp& own_warp;
  std::barrier<>& block_in_step;

  float sum(float value) const {
    own_warp.values[lane] = value;
    sync_warp();
    const float total = own_warp.values[0] + own_warp.values[1];
    sync_warp();
    return total;
  }
  void sync_warp() const { own_warp.in_step.arrive_and_wait(); }
  void sync_block() const { block_in_step.arrive_and_wait(); }
  static void add(float* address, float value) { *address += value; }

  template <class Kernel>
  static void launch(std::int64_t blocks, const Kernel& kernel) {
    const auto shared = make_shared_memory<Kernel>();
    std::array<Warp, Kernel::warps> warps;
    std::barrier<> in_step(Kernel::warps * lanes);
    std::array<std::jthread, Kernel::warps * lanes> threads;
    for (int id = 0; id < std::ssize(threads); ++id) {
      threads[id] = std::jthread([&, id] {
        const SeveralThreads thread{id % lanes, id / lanes, warps[id / lanes], in_step};
        for (int block = 0; block < blocks; ++block) {
          kernel(thread, *shared, block);
          thread.sync_block();
        }
      });
    }
  }
};

}  // namespace domsweep::simulated
