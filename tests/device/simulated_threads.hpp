#pragma once

// The Threads of src/nn/ops/warp/warp.hpp, on the CPU. Blocks run one after another, so results
// repeat to the bit.

#include <ucontext.h>

#include <cstring>

#include "nn/ops/warp/warp.hpp"

namespace domsweep::simulated {

using nn::ops::warp::Pack;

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

/// Runs a block's threads as fibers. Each runs until it must wait, and so gets far ahead of the
/// others wherever a barrier is missing.
class Fibers {
 public:
  struct Barrier {
    int size = 0;
    int arrived = 0;
    int round = 0;
  };

  /// Throws if threads wait for others that have ended or wait elsewhere.
  void run(int count, const std::function<void(int)>& body);
  void wait(Barrier& barrier);

 private:
  static void enter();

  std::vector<ucontext_t> contexts_;
  std::vector<std::vector<char>> stacks_;
  std::vector<bool> ended_;
  ucontext_t scheduler_{};
  const std::function<void(int)>* body_ = nullptr;
  int current_ = 0;
  bool has_progressed_ = false;
};

/// A card's own warps and blocks, with its tensor cores' instructions as the PTX manual lays their
/// operands out. It is slow, but shows whether the threads share out the work rightly.
struct CardThread {
  static constexpr int lanes = 32;
  static constexpr int most_warps = 32;

  struct Warp {
    Fibers::Barrier in_step{lanes};
    std::array<const void*, lanes> offered{};
  };

  int lane;
  int warp;
  Fibers& fibers;
  Warp& own_warp;
  Fibers::Barrier& block_in_step;

  void sync_warp() const { fibers.wait(own_warp.in_step); }
  void sync_block() const { fibers.wait(block_in_step); }
  static void add(float* address, float value) { *address += value; }

  /// Returns `read(of)`, where `of(lane)` is the value that a lane brought.
  template <class Value>
  auto meet(const Value& own, const auto& read) const {
    own_warp.offered[lane] = static_cast<const void*>(&own);
    sync_warp();
    const auto result = read([&](int other) -> const Value& {
      return *static_cast<const Value*>(own_warp.offered[other]);
    });
    sync_warp();
    return result;
  }

  float exchange(float value, int lane_bits) const {
    return meet(value, [&](const auto& of) { return of(lane ^ lane_bits); });
  }

  float sum(float value) const {
    return meet(value, [](const auto& of) {
      float total = 0;
      for (int other = 0; other < lanes; ++other) total += of(other);
      return total;
    });
  }

  /// Lanes 8m to 8m + 7 name the rows of matrix m. Of each, a lane gets two neighbours in a row.
  template <bool transposed, class T>
  Pack<T, 8> load_matrices(const T* row) const {
    TORCH_CHECK(reinterpret_cast<std::uintptr_t>(row) % 16 == 0);
    return meet(row, [&](const auto& of) {
      return Pack<T, 8>::of([&](int i) {
        const int down = lane / 4;
        const int across = (lane % 4 * 2) + (i % 2);
        return transposed ? of((i / 2 * 8) + across)[down] : of((i / 2 * 8) + down)[across];
      });
    });
  }

  template <class T>
  void multiply_add(float* sums, const Pack<T, 8>& a, unsigned b0, unsigned b1) const {
    const auto products = meet(std::pair(a, Pack<T, 4>{{b0, b1}}), [&](const auto& of) {
      return Pack<float, 4>::of([&](int i) {
        const int row = (lane / 4) + (i / 2 * 8);
        const int column = (lane % 4 * 2) + (i % 2);
        float total = 0;
        for (int k = 0; k < 16; ++k) {
          total += of((row % 8 * 4) + (k % 8 / 2)).first[(k / 8 * 4) + (row / 8 * 2) + (k % 2)] *
                   of((column * 4) + (k % 8 / 2)).second[(k / 8 * 2) + (k % 2)];
        }
        return total;
      });
    });
    for (int i = 0; i < 4; ++i) sums[i] += products[i];
  }

  template <class Kernel>
  static void launch(std::int64_t blocks, const Kernel& kernel) {
    static_assert(sizeof(typename Kernel::Shared) <= 48 << 10);
    thread_local Fibers fibers;
    for (int block = 0; block < blocks; ++block) {
      const auto shared = make_shared_memory<Kernel>();
      std::array<Warp, Kernel::warps> warps;
      Fibers::Barrier in_step{Kernel::warps * lanes};
      fibers.run(in_step.size, [&](int id) {
        kernel(CardThread{id % lanes, id / lanes, fibers, warps[id / lanes], in_step}, *shared,
               block);
      });
    }
  }
};

}  // namespace domsweep::simulated
