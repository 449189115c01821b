#pragma once

#include <algorithm>

#include "domsweep/store/store.hpp"
#include "domsweep/train/team.hpp"
#include "jobs/learn/int8.hpp"
#include "jobs/operations/key.hpp"

/// An operation is a plain struct with a `kind()`, a `Result` type and a `run(Context&) const`.
/// It sees its own fields, its inputs and the device. Its key is read off the same fields.
namespace domsweep::jobs {

/// Why an operation has no answer. It is stored like a result, and every dependent operation
/// inherits it.
struct NoAnswer {
  bool diverged = false;  ///< Or else its method is undefined on this data.
  std::string reason;
};

/// The base of each operation's typed result.
class Stored {
 public:
  explicit Stored(std::shared_ptr<const store::Record> record) : record_(std::move(record)) {}

  std::optional<NoAnswer> no_answer() const;

 protected:
  /// Throws train::Diverged or acquire::Undefined if there is no answer.
  const store::Record& record() const;

  template <class Value>
  const Value& get(const char* name) const {
    return store::field<Value>(record(), name);
  }

 private:
  std::shared_ptr<const store::Record> record_;
};

/// Where an operation runs. Only the device's arithmetic affects results, and that is in the keys
/// of learners and models.
struct Machine {
  const train::Compute& compute;
  int threads = 1;
};

struct Context {
  template <class Operation>
  Operation::Result operator[](const Planned<Operation>& input) const {
    return
        typename Operation::Result(results[std::ranges::find(tasks, input.task) - tasks.begin()]);
  }

  Machine machine;
  std::span<const sweep::TaskId> tasks;
  sweep::Inputs results;
  sweep::Saved saved;
};

store::Record answer_or_reason(const std::function<store::Record()>& work);

/// A task's title, and its estimated FLOPs and result size. None of it is in the key.
struct Listing {
  std::string title;
  double cost = 0;
  double bytes = 0;
  bool scaffolding = false;
};

template <class Operation>
Planned<Operation> add_operation(sweep::TaskGraph& graph, Operation operation, Listing listing,
                                 const Machine& machine) {
  const Key key(operation);
  const auto kept = std::make_shared<const Operation>(std::move(operation));
  sweep::Task task{kept->kind(),  key.settings(),           key.inputs,
                   key.shortcuts, std::move(listing.title), listing.cost};
  task.bytes = listing.bytes;
  task.kind.scaffolding = listing.scaffolding;
  task.run = [kept, machine, tasks = task.prerequisites()](sweep::Inputs results,
                                                           sweep::Saved saved) {
    train::Compute compute = machine.compute;
    if constexpr (requires { kept->int8; }) compute.int8 = kept->int8.has_value();
    Context context{{compute, machine.threads}, tasks, results, std::move(saved)};
    return answer_or_reason([&] { return kept->run(context); });
  };
  if constexpr (requires { kept->may_repeat_another(); }) {
    if (kept->may_repeat_another()) {
      task.fingerprint = [kept, machine, tasks = task.prerequisites()](sweep::Inputs results) {
        return kept->fingerprint({machine, tasks, results});
      };
    }
  }
  return {graph.add(std::move(task)), kept};
}

template <class Result>
std::optional<Result> find_result(const store::Store& store, const std::string& name) {
  std::optional<store::Record> record = store.find(name);
  if (!record) return std::nullopt;
  return Result(std::make_shared<const store::Record>(std::move(*record)));
}

template <class Operation>
auto find_result(const store::Store& store, const sweep::TaskGraph& graph,
                 const Planned<Operation>& planned) {
  return find_result<typename Operation::Result>(store, graph.name_of(planned.task));
}

}  // namespace domsweep::jobs
