#include "domsweep/cluster/placement.hpp"

#include <sched.h>

#include <cstring>
#include <fstream>
#include <map>
#include <set>

#include "domsweep/core/error.hpp"

namespace domsweep::cluster {
namespace {

/// A core's hardware threads share its arithmetic units, so they count once.
int count_cores(const cpu_set_t& processors) {
  std::set<std::string> cores;
  for (int cpu = 0; cpu < CPU_SETSIZE; ++cpu) {
    if (!CPU_ISSET(cpu, &processors)) continue;
    std::string siblings = std::to_string(cpu);
    std::ifstream(
        fmt::format("/sys/devices/system/cpu/cpu{}/topology/thread_siblings_list", cpu)) >>
        siblings;
    cores.insert(siblings);
  }
  return static_cast<int>(cores.size());
}

int share_cores(const Ranks& node) {
  cpu_set_t mine{};
  ::sched_getaffinity(0, sizeof mine, &mine);
  cpu_set_t anyones{};
  for (const std::string& bytes : node.gather({reinterpret_cast<char*>(&mine), sizeof mine})) {
    cpu_set_t theirs{};
    std::memcpy(&theirs, bytes.data(), sizeof theirs);
    CPU_OR(&anyones, &anyones, &theirs);
  }
  return std::max(1, std::min(count_cores(mine), count_cores(anyones) / node.size()));
}

int visible_gpus() {
  if constexpr (nn::built_with_cuda) return nn::count_gpus();
  return 0;
}

std::string resolve_kind(const std::string& kind) {
  if (kind != "auto") return kind;
  return visible_gpus() > 0 ? "cuda" : "cpu";
}

nn::Device open_device(const DeviceRequest& request, int rank_on_node) {
  nn::Device cpu = nn::open_cpu(request.threads, request.allow_bf16 && request.kind == "cpu");
  if (request.kind == "cpu") return cpu;
  const int gpu = choose_gpu(rank_on_node, visible_gpus());
  if constexpr (nn::built_with_cuda) return nn::open_gpu(gpu, request.allow_bf16);
  throw Error("GPU {} cannot be opened without CUDA", gpu);
}

}  // namespace

int choose_gpu(int rank_on_node, int visible_gpus) {
  if (visible_gpus > 0) return rank_on_node % visible_gpus;
  throw InputError("--device cuda: {}",
                   nn::built_with_cuda
                       ? "no GPU is visible; check nvidia-smi, CUDA_VISIBLE_DEVICES and slurm.gpus"
                       : "this build has no CUDA; use DOMSWEEP_ENV=cuda ./run");
}

void require_own_gpus(std::span<const std::string> identities) {
  std::map<std::string, std::size_t> users;
  for (std::size_t rank = 0; rank < identities.size(); ++rank) {
    const auto [first, is_free] = users.emplace(identities[rank], rank);
    if (is_free) continue;
    throw InputError(
        "ranks {} and {} share a GPU, which needs train.ranks_per_trial = 1; set that, or start "
        "one rank a GPU",
        first->second, rank);
  }
}

Placement place_rank(const Ranks& world, const DeviceRequest& request) {
  const Ranks node = world.on_this_node();
  const std::string kind = world.broadcast(resolve_kind(request.kind));
  const bool all_have_bf16 =
      std::ranges::count(world.gather(nn::cpu_has_bf16() ? "1" : "0"), "0") == 0;
  const DeviceRequest settled{.kind = kind,
                              .allow_bf16 = request.allow_bf16 && (kind != "cpu" || all_have_bf16),
                              .threads = request.threads > 0 ? request.threads : share_cores(node)};
  Placement placement{
      .threads = settled.threads,
      .nodes = static_cast<int>(std::ranges::count(world.gather(node.is_root() ? "1" : "0"), "1"))};
  world.together([&] { placement.device = open_device(settled, node.rank()); });
  return placement;
}

Placement place_alone(const DeviceRequest& request) {
  const DeviceRequest settled{resolve_kind(request.kind), request.allow_bf16,
                              std::max(1, request.threads)};
  return {.device = open_device(settled, 0), .threads = settled.threads};
}

}  // namespace domsweep::cluster
