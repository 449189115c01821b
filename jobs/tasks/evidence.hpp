#pragma once

#include <map>

#include "domsweep/store/store.hpp"
#include "domsweep/sweep/graph.hpp"
#include "jobs/inputs/materials.hpp"

namespace domsweep::jobs {

/// Stored results that results.h5 links to, by their name there.
using Exhibits = std::map<std::string, sweep::TaskId>;

/// Links those that are stored.
void link_exhibits(const Exhibits& exhibits, const sweep::TaskGraph& graph,
                   const store::Store& store, store::Record& details);

struct RankingRequest {
  std::string method;
  std::size_t seed = 0;
  std::size_t budget = 0;               ///< Most methods rank alike at any.
  std::optional<std::size_t> own_seed;  ///< For the method's randomness, apart from the model's.

  std::size_t method_seed() const { return own_seed.value_or(seed); }

  RankingRequest of(std::string other) const { return {std::move(other), seed, budget, own_seed}; }
};

/// Adds the tasks that one method's evidence comes from, and later collects their results.
class EvidencePlan {
 public:
  EvidencePlan(sweep::TaskGraph& graph, const Materials& materials, const Target& target,
               const RankingRequest& request, Exhibits& exhibits);

  const std::vector<sweep::TaskId>& inputs() const { return inputs_; }

  /// Of the method, and of all that the evidence holds beyond those tasks' results.
  Digest digest_for(const acquire::Method& method) const;

  /// It holds views into the results.
  acquire::Evidence collect(sweep::Inputs results) const;

 private:
  using Field = acquire::Rows acquire::Evidence::*;
  using Collector = std::function<void(sweep::Inputs own, acquire::Evidence&)>;

  void use(std::vector<sweep::TaskId> tasks, const Collector& collector);
  void use_pool(Field field, const char* matrix,
                const std::function<sweep::TaskId(RowSet shard, std::size_t number)>& add_task);
  void use_rows(Field field, const char* matrix, sweep::TaskId task);
  void use_predictions(sweep::TaskGraph& graph, const acquire::Needs& needs);
  void use_embeddings(sweep::TaskGraph& graph, const acquire::Needs& needs, Exhibits& exhibits);
  void use_texts();
  void use_errors(sweep::TaskGraph& graph);
  void use_children(sweep::TaskGraph& graph);

  const Materials& materials_;
  const Target& target_;
  std::size_t seed_;
  std::size_t method_seed_;
  std::vector<sweep::TaskId> inputs_;
  std::vector<Collector> collectors_;
  Hasher settings_;
};

}  // namespace domsweep::jobs
