#pragma once

#include "jobs/learn/learner.hpp"
#include "jobs/operations/operation.hpp"

/// The operations that fine-tune a model for other operations to use.
namespace domsweep::jobs {

struct FineTune {
  struct Result : Stored {
    using Stored::record;
    using Stored::Stored;
    const std::vector<float>& weights() const { return get<std::vector<float>>("weights"); }
  };

  static sweep::TaskKind kind() { return {.name = "weights", .version = 1, .shared = true}; }
  store::Record run(Context& context) const;

  Learner learner;
  LabelledRows rows;
};

/// The store names of the graph's FineTune tasks.
std::vector<std::string> weights_in(const sweep::TaskGraph& graph);

Predictor predictor_of(const Planned<FineTune>& trained, const Context& context);

/// A fresh model is trained on the teacher's soft labels for some rows, and predicts the dev set.
struct TrainChild {
  struct Result : Stored {
    using Stored::Stored;
    const store::Integers& predictions() const { return get<store::Integers>("predictions"); }
  };

  static sweep::TaskKind kind() { return {.name = "child", .version = 1, .shared = true}; }
  store::Record run(Context& context) const;

  Planned<FineTune> teacher;
  Learner learner;
  Texts rows;
  Texts dev;
};

/// Runs the work on a new predictor, or on one restored from a checkpoint. A stop writes a
/// checkpoint.
store::Record resumably(const Learner& learner, Context& context,
                        const std::function<store::Record(Predictor&)>& work);

}  // namespace domsweep::jobs
