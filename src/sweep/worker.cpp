#include "domsweep/sweep/worker.hpp"

#include <algorithm>
#include <new>

#include "domsweep/core/log.hpp"
#include "domsweep/core/stop.hpp"

namespace domsweep::sweep {

store::Record Worker::load(TaskId task) const {
  const std::string name = graph_.name_of(task);
  store_.wait_for(name, patience_);
  auto record = store_.find(name);
  if (!record) throw Error("{} is damaged; run the job again", store_.path_of(name).string());
  return std::move(*record);
}

std::vector<std::shared_ptr<const store::Record>> Worker::inputs_of(TaskId task) {
  const std::vector<TaskId> needed = graph_[task].prerequisites();
  std::erase_if(loaded_,
                [&](const auto& entry) { return std::ranges::count(needed, entry.first) == 0; });
  std::vector<std::shared_ptr<const store::Record>> inputs;
  for (const TaskId input : needed) {
    if (!loaded_.contains(input))
      loaded_.emplace(input, std::make_shared<const store::Record>(load(input)));
    inputs.push_back(loaded_[input]);
  }
  return inputs;
}

store::Record Worker::compute(TaskId task) {
  return graph_[task].run(inputs_of(task), store_.find(saved_name(task)));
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

Outcome Worker::run(const Order& order, const std::function<store::Record()>& produce) {
  const TaskId task = order.task;
  Outcome::Kind on_error = Outcome::Kind::failed;
  try {
    throw_if_stop_requested();
    const std::string name = graph_.name_of(task);
    if (store_.has(name)) return {};  // Another job on this store got there first.
    if (graph_[task].fingerprint && !order.original)
      return {Outcome::Kind::fingerprinted, graph_[task].fingerprint(inputs_of(task)).hex()};
    const TaskId original = order.original.value_or(task);
    const store::Record result = original == task ? produce() : load(original);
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
