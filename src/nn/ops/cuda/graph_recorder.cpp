#include <c10/cuda/CUDACachingAllocator.h>
#include <c10/cuda/CUDAException.h>
#include <c10/cuda/CUDAStream.h>

#include <ATen/cuda/CUDAGraph.h>

#include <mutex>

#include "cuda_kernels.hpp"

namespace domsweep::nn::ops::cuda {
namespace {

namespace allocator = c10::cuda::CUDACachingAllocator;

/// The allocator cannot give memory back while any thread captures.
std::mutex capturing;

/// Blocks that the warm-up left in the cache are of no use to a graph's pool, and cannot be freed
/// once capture has begun. Freeing them stalls the whole card, so it is done only when in doubt.
void make_room(c10::DeviceIndex device) {
  std::size_t free = 0;
  std::size_t total = 0;
  C10_CUDA_CHECK(cudaMemGetInfo(&free, &total));
  const auto stats = allocator::getDeviceStats(device);
  const std::int64_t cached = stats.reserved_bytes[0].current - stats.allocated_bytes[0].current;
  if (static_cast<std::int64_t>(free) < cached) allocator::emptyCache();
}

void check(cudaError_t status) {
  if (status == cudaErrorMemoryAllocation) {
    std::ignore = cudaGetLastError();
    TORCH_CHECK_WITH(OutOfMemoryError, false, "no memory for a CUDA graph");
  }
  C10_CUDA_CHECK(status);
}

/// CUDA graphs. They run one at a time and keep nothing, so they share one pool of memory.
///
/// at::cuda::CUDAGraph would tie each graph to the process's random generator, which threads cannot
/// share and our kernels do not use, and it stays in capture if ending that fails.
class GraphRecorder final : public Recorder {
 public:
  ~GraphRecorder() override {
    const std::scoped_lock lock(capturing);
    for (cudaGraphExec_t graph : graphs_) cudaGraphExecDestroy(graph);
    try {
      for (int i = 0; i < captures_; ++i) allocator::releasePool(device_, pool_);
      if (captures_ > 0) allocator::emptyCache();  // Else the pool stays reserved.
    } catch (const c10::Error& error) {
      TORCH_WARN(error.what_without_backtrace());
    }
  }

  std::function<void()> record(const std::function<void()>& work) override {
    const Graph captured = capture(work);
    cudaGraphExec_t graph = nullptr;
    check(cudaGraphInstantiate(&graph, captured.get(), 0));
    graphs_.push_back(graph);
    return [graph] { check(cudaGraphLaunch(graph, c10::cuda::getCurrentCUDAStream())); };
  }

 private:
  using Graph = std::unique_ptr<CUgraph_st, decltype(&cudaGraphDestroy)>;

  /// However it fails, the capture is ended, and the first error is the one thrown.
  Graph capture(const std::function<void()>& work) {
    const std::scoped_lock lock(capturing);
    make_room(device_);
    cudaStream_t stream = c10::cuda::getCurrentCUDAStream();
    allocator::beginAllocateToPool(device_, pool_,
                                   [stream](cudaStream_t other) { return other == stream; });
    ++captures_;
    std::exception_ptr first_error;
    try {
      // Thread-local, so that other trials and NCCL's watchdog may go on.
      check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeThreadLocal));
      work();
    } catch (...) {
      first_error = std::current_exception();
    }
    cudaGraph_t made = nullptr;
    const cudaError_t ended = cudaStreamEndCapture(stream, &made);
    Graph graph(made, cudaGraphDestroy);
    allocator::endAllocateToPool(device_, pool_);
    if (first_error) {
      std::ignore = cudaGetLastError();
      std::rethrow_exception(first_error);
    }
    check(ended);
    return graph;
  }

  c10::DeviceIndex device_ = c10::cuda::current_device();
  c10::MempoolId_t pool_ = at::cuda::graph_pool_handle();
  int captures_ = 0;  ///< Each holds the pool once.
  std::vector<cudaGraphExec_t> graphs_;
};

}  // namespace

std::unique_ptr<Recorder> make_graph_recorder() { return std::make_unique<GraphRecorder>(); }

}  // namespace domsweep::nn::ops::cuda
