#include "domsweep/cluster/placement.hpp"

#include <sched.h>

#include <cstring>
#include <fstream>
#include <map>
#include <set>

#include "domsweep/core/environment.hpp"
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

int visible_gpus() { return nn::gpu_driver() ? nn::gpu_driver()->count() : 0; }

std::string resolve_kind(const std::string& kind) {
  if (kind != "auto") return kind;
  return visible_gpus() > 0 ? "cuda" : "cpu";
}

nn::Device open_device(const DeviceRequest& request, int rank_on_node, nn::CpuProducts best) {
  const bool on_cpu = request.kind == "cpu";
  const bool allows_bf16 = on_cpu && !request.precision && !request.fp32_on_cpu;
  nn::Device cpu = nn::open_cpu(request.threads, allows_bf16 ? best : nn::CpuProducts::fp32);
  if (on_cpu) return cpu;
  const int index = choose_gpu(rank_on_node, visible_gpus());
  return nn::gpu_driver()->find(index)->open(request.precision, {.graphs = request.cuda_graphs});
}

}  // namespace

std::string_view why_no_gpu() {
  return nn::gpu_driver()
             ? "no GPU is visible; check nvidia-smi, CUDA_VISIBLE_DEVICES and slurm.gpus"
             : "this build has no CUDA; use DOMSWEEP_ENV=cuda ./run";
}

int choose_gpu(int rank_on_node, int visible_gpus) {
  if (visible_gpus > 0) return rank_on_node % visible_gpus;
  throw InputError("--device cuda: {}", why_no_gpu());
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

Placement place_rank(const Ranks& world, DeviceRequest request) {
  const Ranks node = world.on_this_node();
  request.kind = world.broadcast(resolve_kind(request.kind));
  const bool is_left_to_us =
      request.threads == 0 && world.size() == 1 && !environment_variable("SLURM_JOB_ID");
  if (request.threads == 0) request.threads = share_cores(node);
  if (request.kind == "cpu" && request.precision == at::kHalf)
    throw InputError("train.precision = \"fp16\" is for GPUs; on a CPU use \"auto\" or \"fp32\"");
  const std::string own_best{static_cast<char>(nn::best_cpu_products())};
  const auto best_of_all =
      static_cast<nn::CpuProducts>(std::ranges::min(world.gather(own_best)).front());
  Placement placement{
      .threads = request.threads,
      .may_split_threads = is_left_to_us,
      .nodes = static_cast<int>(std::ranges::count(world.gather(node.is_root() ? "1" : "0"), "1"))};
  world.together([&] {
    placement.device = open_device(request, node.rank(), best_of_all);
    if (placement.device.gpu) placement.free_gpu_bytes = placement.device.gpu->memory().free_bytes;
  });
  if (placement.device.gpu) {
    const std::string& identity = placement.device.gpu->card().identity;
    placement.ranks_on_gpu = std::ranges::count(node.gather(identity), identity);
  }
  return placement;
}

Placement place_alone(DeviceRequest request) {
  request.kind = resolve_kind(request.kind);
  request.threads = std::max(1, request.threads);
  return {.device = open_device(request, 0, nn::best_cpu_products()), .threads = request.threads};
}

}  // namespace domsweep::cluster
