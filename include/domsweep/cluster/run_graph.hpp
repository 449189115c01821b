#pragma once

#include "domsweep/cluster/crash_log.hpp"
#include "domsweep/cluster/group.hpp"
#include "domsweep/store/store.hpp"
#include "domsweep/sweep/coordinator.hpp"

namespace domsweep::cluster {

/// What this rank is part of, for one run of a graph.
struct RankContext {
  const Ranks& world;
  Group& group;
  const CrashLog& crashes;
  nn::Device device;
  std::size_t workers = 1;          ///< On each rank. More than one needs a GPU, and groups of one.
  std::chrono::seconds patience{};  ///< How long to wait for another rank's file.
};

/// A task's time on a rank, or on the group that it leads.
struct Span {
  std::size_t rank = 0;
  const char* kind = nullptr;
  double start_seconds = 0;
  double end_seconds = 0;
  std::size_t worker = 0;  ///< Of that rank.
};

struct GraphRun {
  sweep::Progress progress;  ///< Filled in only on rank 0.
  std::vector<Span> spans;   ///< Likewise.
  double seconds = 0;
  double idle_share = 0;  ///< Of all workers' time: without a task, or waiting for their group.
};

/// Collective. Runs whatever the store lacks of a graph that every rank has built alike; only task
/// numbers travel. Rank 0 coordinates on a second thread, which calls `observe`, and works too.
/// Tasks before `first` are taken as done.
GraphRun run_graph(const RankContext& context, const sweep::TaskGraph& graph,
                   const store::Store& store, const sweep::Observer& observe,
                   sweep::TaskId first = 0);

}  // namespace domsweep::cluster
