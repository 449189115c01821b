#include "device/simulated_threads.hpp"

namespace domsweep::simulated {
namespace {

constexpr std::size_t stack_bytes = 64 << 10;

thread_local Fibers* running = nullptr;

}  // namespace

void Fibers::enter() {
  (*running->body_)(running->current_);
  running->ended_[running->current_] = running->has_progressed_ = true;
}

void Fibers::run(int count, const std::function<void(int)>& body) {
  running = this;
  body_ = &body;
  contexts_.resize(count);
  ended_.assign(count, false);
  while (std::ssize(stacks_) < count) stacks_.emplace_back(stack_bytes);
  for (int id = 0; id < count; ++id) {
    ::getcontext(&contexts_[id]);
    contexts_[id].uc_stack = {.ss_sp = stacks_[id].data(), .ss_size = stack_bytes};
    contexts_[id].uc_link = &scheduler_;
    ::makecontext(&contexts_[id], enter, 0);
  }

  // One warp goes as far as it can before the next gets a turn.
  const auto advance_warp = [&](int first) {
    has_progressed_ = false;
    for (current_ = first; current_ < first + CardThread::lanes; ++current_) {
      if (!ended_[current_]) ::swapcontext(&scheduler_, &contexts_[current_]);
    }
    return has_progressed_;
  };
  while (std::count(ended_.begin(), ended_.end(), false) > 0) {
    bool is_stuck = true;
    for (int first = 0; first < count; first += CardThread::lanes) {
      while (advance_warp(first)) is_stuck = false;
    }
    TORCH_CHECK(!is_stuck, "some threads of a block wait at a barrier that others never reach");
  }
}

void Fibers::wait(Barrier& barrier) {
  const int round = barrier.round;
  has_progressed_ = true;
  if (++barrier.arrived == barrier.size) barrier = {barrier.size, 0, round + 1};
  while (barrier.round == round) ::swapcontext(&contexts_[current_], &scheduler_);
}

}  // namespace domsweep::simulated
