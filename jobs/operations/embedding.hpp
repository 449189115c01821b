#pragma once

#include "jobs/learn/sentence_model.hpp"
#include "jobs/operations/training.hpp"

namespace domsweep::jobs {

struct Embed {
  struct Result : Stored {
    using Stored::Stored;
    const Matrix& vectors() const { return get<Matrix>("values"); }
  };

  struct Frozen {
    SentenceModel model;
    acquire::Embedding part = acquire::Embedding::whole;
  };

  static sweep::TaskKind kind() { return {.name = "embeddings", .version = 1, .shared = true}; }
  store::Record run(Context& context) const;

  std::variant<Frozen, Planned<FineTune>> encoder;
  Texts rows;
  std::optional<Int8> int8;
};

/// The Wasserstein distance between the first rows of two lists of embeddings.
struct Distance {
  struct Result : Stored {
    using Stored::Stored;
    double distance() const { return no_answer() ? std::nan("") : get<double>("distance"); }
  };

  static sweep::TaskKind kind() { return {.name = "distance", .version = 1}; }
  store::Record run(Context& context) const;

  std::vector<Planned<Embed>> from;
  std::vector<Planned<Embed>> to;
  std::vector<std::size_t> rows_from;  ///< Of each shard.
  std::vector<std::size_t> rows_to;
};

}  // namespace domsweep::jobs
