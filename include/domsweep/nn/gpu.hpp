#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "domsweep/nn/device.hpp"
#include "domsweep/nn/ops/ops.hpp"

namespace domsweep::nn {

struct Card {
  std::string name;
  std::string identity;  ///< Equal in two processes only if they share the card.
  int capability = 0;    ///< CUDA's compute capability, as 70 for the V100.
  std::string software;
  at::Device place = at::kCPU;
};

/// One card. Tests supply one that is simulated on the CPU.
class Gpu : public std::enable_shared_from_this<Gpu> {
 public:
  static constexpr std::size_t most_streams = 8;

  struct Memory {
    std::size_t free_bytes = 0;
    std::size_t total_bytes = 0;
    std::size_t peak_bytes = 0;  ///< That this process has held.
  };

  virtual ~Gpu() = default;

  const Card& card() const { return card_; }

  /// Installs its kernels, and gives this thread stream 0. The default precision is bf16 where the
  /// card has it, and else fp16. Paths that the card or the precision lack are left out.
  Device open(std::optional<at::ScalarType> precision = {}, FastPaths paths = {}) const;

  /// This thread's work now goes to that stream, and runs beside that of the others.
  void use_stream(std::size_t stream) const;
  static std::size_t current_stream();

  virtual Memory memory() const = 0;

  /// Waits for this thread's work. An error that it reports lasts until the process ends.
  virtual std::optional<std::string> fault() const = 0;

 protected:
  /// Throws InputError for a card older than the V100.
  explicit Gpu(Card card);

 private:
  virtual std::shared_ptr<const ops::Kernels> make_kernels(at::ScalarType precision,
                                                           const FastPaths& paths) const = 0;
  virtual void bind_thread(std::size_t stream) const = 0;

  Card card_;
};

struct GpuDriver {
  std::function<int()> count;
  std::function<std::shared_ptr<const Gpu>(int index)> find;
};

#ifdef DOMSWEEP_CUDA
inline constexpr bool built_with_cuda = true;
#else
inline constexpr bool built_with_cuda = false;
#endif

/// Exists only if `built_with_cuda`.
GpuDriver cuda_driver();

/// CUDA's, or none in a build without it.
std::optional<GpuDriver>& gpu_driver();

}  // namespace domsweep::nn
