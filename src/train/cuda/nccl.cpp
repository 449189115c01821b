#include "domsweep/train/nccl.hpp"

#include <ATen/cuda/CUDAEvent.h>
#include <c10/cuda/CUDAStream.h>
#include <nccl.h>

#include <atomic>
#include <cstring>

#include "domsweep/core/error.hpp"

namespace domsweep::train {
namespace {

void check(ncclResult_t status) {
  if (status != ncclSuccess) {
    throw Error("NCCL: {}; set NCCL_DEBUG=WARN for the cause", ncclGetErrorString(status));
  }
}

/// Sums run on a stream of their own. Only the streams wait for each other, never the host.
class NcclAllReduce final : public AllReduce {
 public:
  NcclAllReduce(const std::string& id_bytes, int rank, int size, Deadline deadline)
      : watchdog_(std::move(deadline)) {
    ncclUniqueId id;
    TORCH_CHECK(id_bytes.size() == sizeof id);
    std::memcpy(&id, id_bytes.data(), sizeof id);
    ncclComm_t joined = nullptr;
    watched([&] { check(ncclCommInitRank(&joined, size, id, rank)); });
    // Destroying would wait for peers that may be gone.
    communicator_.reset(joined, ncclCommAbort);
  }

  void start(const at::Tensor& values) override {
    at::cuda::CUDAEvent computed;
    computed.record(c10::cuda::getCurrentCUDAStream());
    computed.block(stream_);
    auto* data = values.data_ptr<float>();
    watched([&] {
      check(ncclAllReduce(data, data, values.numel(), ncclFloat, ncclSum, communicator_.get(),
                          stream_));
    });
  }

  void finish() override { last_->done.block(c10::cuda::getCurrentCUDAStream()); }

 private:
  struct Call {
    std::atomic<bool> returned = false;
    at::cuda::CUDAEvent done;
  };

  /// The deadline runs from before the call, since making connections can block the host.
  void watched(const std::function<void()>& call) {
    last_ = std::make_shared<Call>();
    watchdog_.expect(
        [pending = last_, communicator = communicator_, device = stream_.device_index()] {
          c10::cuda::set_device(device);
          if (!pending->returned) return false;
          ncclResult_t status = ncclSuccess;
          if (communicator) check(ncclCommGetAsyncError(communicator.get(), &status));
          check(status);
          return pending->done.query();
        });
    call();
    last_->done.record(stream_);
    last_->returned = true;
  }

  c10::cuda::CUDAStream stream_ = c10::cuda::getStreamFromPool(/*isHighPriority=*/true);
  std::shared_ptr<ncclComm> communicator_;
  std::shared_ptr<Call> last_;
  Watchdog watchdog_;
};

}  // namespace

std::string new_nccl_id() {
  ncclUniqueId id;
  check(ncclGetUniqueId(&id));
  return {id.internal, sizeof id.internal};
}

std::unique_ptr<AllReduce> join_nccl(const std::string& id, int rank, int size, Deadline deadline) {
  return std::make_unique<NcclAllReduce>(id, rank, size, std::move(deadline));
}

}  // namespace domsweep::train
