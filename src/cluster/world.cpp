#include "domsweep/cluster/world.hpp"

#include <sys/utsname.h>

#include <algorithm>
#include <cstdlib>

#include "communicator.hpp"
#include "domsweep/core/error.hpp"
#include "domsweep/core/log.hpp"

namespace domsweep::cluster {

std::shared_ptr<const Ranks::Communicator> World::start_mpi() {
  // Scheduling, training and summing gradients each have a thread.
  int granted = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_MULTIPLE, &granted);
  if (granted < MPI_THREAD_MULTIPLE) throw Error("this MPI lacks MPI_THREAD_MULTIPLE");
  return std::make_shared<Communicator>();
}

World::World() : Ranks(start_mpi()) {}

World::~World() { MPI_Finalize(); }

void World::abort(const std::string& reason) {
  constexpr int none_of_our_exit_codes = 70;
  log::info("Giving up: {}", reason);
  MPI_Abort(MPI_COMM_WORLD, none_of_our_exit_codes);
  std::_Exit(none_of_our_exit_codes);
}

std::string host_name() {
  utsname system{};
  ::uname(&system);
  return system.nodename;
}

std::string mpi_version() {
  std::string text(MPI_MAX_LIBRARY_VERSION_STRING, '\0');
  int length = 0;
  MPI_Get_library_version(text.data(), &length);
  text.resize(text.find_first_of(std::string_view(",\n\0", 3)));
  std::ranges::replace(text, '\t', ' ');
  return text;
}

}  // namespace domsweep::cluster
