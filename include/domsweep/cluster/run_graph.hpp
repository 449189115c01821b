#pragma once

#include "domsweep/cluster/world.hpp"
#include "domsweep/sweep/coordinator.hpp"

namespace domsweep::cluster {

/// Collective. Runs whatever the store lacks of a graph that every rank has built alike; only task
/// numbers travel. Rank 0 coordinates on a second thread, which calls `observe`, and works too.
/// The progress returned is empty on other ranks.
sweep::Progress run_graph(const World& world, const sweep::TaskGraph& graph,
                          const store::Store& store, const sweep::Observer& observe);

}  // namespace domsweep::cluster
