#include "domsweep/cluster/group.hpp"

#include <array>
#include <thread>

#include "domsweep/cluster/placement.hpp"
#include "domsweep/cluster/world.hpp"
#include "domsweep/core/error.hpp"
#include "domsweep/train/nccl.hpp"
#include "domsweep/train/self_check.hpp"
#include "mailbox.hpp"

namespace domsweep::cluster {
namespace {

constexpr std::int64_t after_the_last_step = -1;

/// MPI moves data only while it is being called, so the sums have a thread of their own.
class MpiAllReduce final : public train::AllReduce {
 public:
  explicit MpiAllReduce(Ranks ranks) : ranks_(std::move(ranks)), thread_([this] { serve(); }) {}
  ~MpiAllReduce() override { started_.put({}); }

  void start(const at::Tensor& values) override {
    started_.put(values);
    ++unfinished_;
  }

  void finish() override {
    for (; unfinished_ > 0; --unfinished_) finished_.take();
  }

 private:
  void serve() {
    for (at::Tensor values = started_.take(); values.defined(); values = started_.take()) {
      ranks_.sum({values.data_ptr<float>(), static_cast<std::size_t>(values.numel())});
      finished_.put(std::move(values));
    }
  }

  Ranks ranks_;
  Mailbox<at::Tensor> started_;
  Mailbox<at::Tensor> finished_;
  std::size_t unfinished_ = 0;
  std::jthread thread_;
};

int group_number(const Ranks& world, int size) {
  if (world.size() % size == 0) return world.rank() / size;
  throw InputError(
      "train.ranks_per_trial is {0}, and the job has {1} in all; start a multiple of {0} ranks",
      size, world.size());
}

}  // namespace

Group::Group(const Ranks& world, int size, const nn::Device& device, double timeout_seconds)
    : orders_(world.split(group_number(world, size))),
      meetings_(orders_.split(0, train::Deadline{timeout_seconds, World::abort})) {
  if (size == 1) return;
  const train::Deadline deadline{timeout_seconds, World::abort};
  if (device.place.is_cpu()) {
    sums_ = std::make_unique<MpiAllReduce>(orders_.split(0, deadline));
  } else if constexpr (nn::built_with_cuda) {
    require_own_gpus(world.gather(device.gpu->card().identity));
    std::string id;
    world.together([&] { id = orders_.is_root() ? train::new_nccl_id() : ""; });
    id = hear_leader(id);
    world.together([&] { sums_ = train::join_nccl(id, orders_.rank(), size, deadline); });
  }
  if (device.gpu) world.together([&] { train::check_sums({device, this}); });
  waited_seconds_ = 0;
}

bool Group::vote(std::int64_t step, bool flag, const std::exception_ptr& error) {
  const Stopwatch waiting;
  std::array<std::int64_t, 3> least{step, -step, flag ? 0 : 1};
  all_have_left_ = true;
  meetings_.vote(least, error);
  if (least[0] != -least[1]) {
    throw Error(
        "its ranks resumed from different steps, as if another job were saving the same trial; run "
        "the job again");
  }
  all_have_left_ = false;
  waited_seconds_ += waiting.seconds();
  return least[2] == 0;
}

bool Group::meet(std::int64_t step, bool flag) {
  Team::meet(step, flag);
  return sums_ ? vote(step, flag, nullptr) : flag;
}

void Group::start(const at::Tensor& values) {
  if (sums_) sums_->start(values);
}

void Group::finish() {
  if (!sums_) return;
  const Stopwatch waiting;
  sums_->finish();
  waited_seconds_ += waiting.seconds();
}

/// A member that throws reports its error in whichever vote the others reach next.
void Group::share(const std::function<void()>& work) {
  all_have_left_ = false;
  std::exception_ptr own_error;
  try {
    work();
  } catch (...) {
    own_error = std::current_exception();
  }
  try {
    if (!all_have_left_) vote(after_the_last_step, false, own_error);
  } catch (...) {
    if (!own_error) throw;
  }
  if (own_error) std::rethrow_exception(own_error);
}

}  // namespace domsweep::cluster
