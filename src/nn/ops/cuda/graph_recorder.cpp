#include <ATen/cuda/CUDAGraph.h>
#include <c10/cuda/CUDACachingAllocator.h>

#include <list>

#include "cuda_kernels.hpp"

namespace domsweep::nn::ops::cuda {
namespace {

/// CUDA graphs. They run one at a time and keep nothing, so they share one pool of memory.
class GraphRecorder final : public Recorder {
 public:
  ~GraphRecorder() override {
    graphs_.clear();
    try {
      c10::cuda::CUDACachingAllocator::emptyCache();  // Else the pool stays reserved.
    } catch (const c10::Error& error) {
      TORCH_WARN(error.what_without_backtrace());
    }
  }

  std::function<void()> record(const std::function<void()>& work) override {
    at::cuda::CUDAGraph& graph = graphs_.emplace_back();
    // Thread-local, so that NCCL's watchdog may go on asking after its events.
    graph.capture_begin(pool_, cudaStreamCaptureModeThreadLocal);
    try {
      work();
    } catch (...) {
      graph.capture_end();
      throw;
    }
    graph.capture_end();
    return [&graph] { graph.replay(); };
  }

 private:
  c10::MempoolId_t pool_ = at::cuda::graph_pool_handle();
  std::list<at::cuda::CUDAGraph> graphs_;
};

}  // namespace

std::unique_ptr<Recorder> make_graph_recorder() { return std::make_unique<GraphRecorder>(); }

}  // namespace domsweep::nn::ops::cuda
