#include "domsweep/sweep/worker.hpp"

#include <algorithm>
#include <new>

#include "domsweep/core/stop.hpp"

namespace domsweep::sweep {

std::vector<std::shared_ptr<const store::Record>> Worker::load_inputs(TaskId task) {
  const std::vector<TaskId> needed = graph_[task].prerequisites();
  std::erase_if(loaded_,
                [&](const auto& entry) { return std::ranges::count(needed, entry.first) == 0; });
  std::vector<std::shared_ptr<const store::Record>> inputs;
  for (const TaskId input : needed) {
    if (!loaded_.contains(input)) {
      auto record = store_.find(graph_.name_of(input));
      if (!record) {
        throw Error(
            "{} is missing or damaged; run the job again. All ranks must share the output "
            "folder",
            store_.path_of(graph_.name_of(input)).string());
      }
      loaded_[input] = std::make_shared<const store::Record>(std::move(*record));
    }
    inputs.push_back(loaded_[input]);
  }
  return inputs;
}

Outcome Worker::run(TaskId task) {
  Outcome::Kind on_error = Outcome::Kind::failed;
  try {
    throw_if_stop_requested();
    const std::string name = graph_.name_of(task);
    if (store_.has(name)) return {};  // Another job on this store got there first.
    const store::Record result = graph_[task].run(load_inputs(task));
    on_error = Outcome::Kind::not_stored;
    store_.write(name, result);
    return {};
  } catch (const Stopped&) {
    return {.kind = Outcome::Kind::interrupted};
  } catch (const std::bad_alloc&) {
    return {.kind = Outcome::Kind::failed, .message = "out of memory"};
  } catch (const std::exception& error) {
    const std::string_view message = error.what();  // Libraries add a stack trace below.
    return {.kind = on_error, .message = std::string(message.substr(0, message.find('\n')))};
  }
}

}  // namespace domsweep::sweep
