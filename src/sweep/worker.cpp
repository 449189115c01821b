#include "domsweep/sweep/worker.hpp"

#include <algorithm>
#include <new>

#include "domsweep/core/log.hpp"
#include "domsweep/core/stop.hpp"

namespace domsweep::sweep {

store::Record Worker::compute(TaskId task) {
  const std::vector<TaskId> needed = graph_[task].prerequisites();
  std::erase_if(loaded_,
                [&](const auto& entry) { return std::ranges::count(needed, entry.first) == 0; });
  std::vector<std::shared_ptr<const store::Record>> inputs;
  for (const TaskId input : needed) {
    if (!loaded_.contains(input)) {
      const std::string name = graph_.name_of(input);
      store_.wait_for(name, patience_);
      auto record = store_.find(name);
      if (!record) throw Error("{} is damaged; run the job again", store_.path_of(name).string());
      loaded_[input] = std::make_shared<const store::Record>(std::move(*record));
    }
    inputs.push_back(loaded_[input]);
  }
  return graph_[task].run(inputs, store_.find(saved_name(task)));
}

void Worker::save(TaskId task, const store::Record& saved) const {
  try {
    store_.write(saved_name(task), saved);
    log::info("Saved the work so far on {}", graph_[task].title);
  } catch (const std::exception& error) {
    log::warn("cannot save the work so far on {}, so it will start over: {}", graph_[task].title,
              error.what());
  }
}

Outcome Worker::run(TaskId task, const std::function<store::Record()>& produce) {
  Outcome::Kind on_error = Outcome::Kind::failed;
  try {
    throw_if_stop_requested();
    const std::string name = graph_.name_of(task);
    if (store_.has(name)) return {};  // Another job on this store got there first.
    const store::Record result = produce();
    on_error = Outcome::Kind::not_stored;
    store_.write(name, result);
    store_.remove(saved_name(task));
    return {};
  } catch (const Suspended& stop) {
    save(task, *stop.saved);
    return {.kind = Outcome::Kind::interrupted};
  } catch (const Stopped&) {
    return {.kind = Outcome::Kind::interrupted};
  } catch (const std::bad_alloc&) {
    return {.kind = Outcome::Kind::failed, .message = "out of memory"};
  } catch (const std::exception& error) {
    return {.kind = on_error, .message = first_line(error)};
  }
}

}  // namespace domsweep::sweep
