#pragma once

#include <set>

#include "jobs/order/order_tasks.hpp"
#include "jobs/order/score_book.hpp"
#include "jobs/outputs/scoreboard.hpp"

namespace domsweep::jobs {

inline constexpr const char* optimal_method = "optimal";

/// How many random orders a transferred order is compared with.
inline constexpr std::size_t random_orders_in_transfer = 5;

inline constexpr std::size_t batches_mapped = 5;

/// One order under one learner.
struct Line {
  std::string method;
  std::size_t origin = 0;  ///< The seed that it was made under, or a random order's number.
  ModelAndSeed learner;
  bool is_transfer = false;

  Order order;                           ///< As far as it is known.
  std::optional<std::size_t> heuristic;  ///< The index of the method still extending it.
  std::string undefined;                 ///< Why that method has no answer, if so.

  std::map<std::size_t, Scoreboard::Scored> points;  ///< By round.
};

/// The chains under one seed.
struct SeedSearch {
  std::size_t seed;
  ScoreBook book;
  std::vector<Chain> chains;
  bool is_done = false;
};

struct Map {
  Order rows;  ///< They follow the warm start.
  Matrix pca;
  Matrix tsne;
};

/// How far an order job has come, as rank 0 reads it from the store.
class OrderProgress {
 public:
  explicit OrderProgress(const OrderTasks& tasks);

  /// Takes in what is stored, and returns what is needed next. It asks for nothing twice, so work
  /// that failed holds up only what depends on it.
  std::vector<Request> advance(const store::Store& store);

  void fold_scores(const store::Store& store);

  /// Trainings that are not asked for yet, roughly.
  std::size_t trainings_to_come() const;

  const std::vector<Line>& lines() const { return lines_; }
  const std::vector<SeedSearch>& searches() const { return searches_; }
  const std::optional<Map>& map() const { return map_; }
  const std::vector<sweep::Failure>& diverged() const { return diverged_; }

  /// The orders that the report shows row by row: each method's first.
  std::vector<const Line*> examples() const;

  /// The learners that orders are replayed under. Empty if there is only one.
  std::vector<ModelAndSeed> transfer_learners() const;

 private:
  const config::Study& study() const { return tasks_.materials().study; }

  template <class Operation>
  std::optional<typename Operation::Result> ask(const store::Store& store, Request request);
  void advance(const store::Store& store, SeedSearch& search);
  void extend(const store::Store& store, Line& line);
  void score(const store::Store& store, Line& line);
  void ask_for_map(const store::Store& store);

  const OrderTasks& tasks_;
  std::vector<Line> lines_;
  std::vector<SeedSearch> searches_;
  std::optional<Map> map_;
  std::vector<sweep::Failure> diverged_;

  std::set<std::string> asked_;
  std::vector<Request> wanted_;
};

}  // namespace domsweep::jobs
