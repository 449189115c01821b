// How many empty tasks a second go through the real scheduler, transport and store.
//
//   mpirun -n 4 dispatch FOLDER [TASKS]

#include "domsweep/cluster/run_graph.hpp"
#include "domsweep/cluster/world.hpp"
#include "domsweep/sweep/status.hpp"

int main(int argc, char** argv) {
  using namespace domsweep;
  const cluster::World world;
  const int count = argc > 2 ? std::stoi(argv[2]) : 20'000;
  const fs::path folder =
      world.broadcast(unique_sibling(fs::path(argc > 1 ? argv[1] : ".") / "dispatch", ""));
  world.on_root([&] { fs::create_directory(folder); });

  sweep::TaskGraph graph;
  for (int task = 0; task < count; ++task) {
    graph.add({.kind = {.name = "empty", .version = 1},
               .settings = digest_of(task),
               .cost = 1,
               .run = [](sweep::Inputs, const sweep::Saved&) { return store::Record(); }});
  }
  cluster::Group group(world, 1, {}, 0x1p30);
  sweep::StatusReporter reporter(folder / "status.json");
  const cluster::GraphRun run =
      cluster::run_graph({world, group, {}, {}}, graph, store::Store(folder),
                         std::bind_front(&sweep::StatusReporter::update, &reporter));

  world.on_root([&] {
    fs::remove_all(folder);
    fmt::print("{} ranks: {:.0f} tasks a second\n", world.size(),
               static_cast<double>(run.progress.finished) / run.seconds);
  });
}
