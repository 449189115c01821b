#pragma once

#include "jobs/order/annealing.hpp"
#include "jobs/planning/add_training.hpp"

namespace domsweep::jobs {

struct ModelAndSeed {
  std::size_t model = 0;  ///< 0 is the study's model; the transfer models follow.
  std::size_t seed = 0;

  auto operator<=>(const ModelAndSeed&) const = default;
};

/// What rank 0 asks for, in a form that every rank can turn into the same tasks.
struct Request {
  enum class Kind : unsigned char {
    score,    ///< On dev, after these rows.
    trial,    ///< The same on dev and test.
    ranking,  ///< Of the pool that they leave.
    map,      ///< Of the warm start, and then these rows.
  };

  Kind kind;
  ModelAndSeed learner;
  Order rows;
  std::optional<std::size_t> method;  ///< The index of the method that ranks next.

  std::vector<std::size_t> to_numbers() const;
  static Request from_numbers(std::span<const std::size_t> numbers);
};

/// The models and the pool of an order, and the tasks on them.
class OrderTasks {
 public:
  explicit OrderTasks(const Materials& materials);

  const OrderShape& shape() const { return shape_; }
  const Materials& materials(std::size_t model = 0) const;
  const Target& target() const { return materials().targets.front(); }
  const std::vector<RowRef>& pool() const { return pool_; }

  /// A small model has dropout only for the methods that need it.
  std::size_t model_for(const config::MethodExpression& method) const;

  /// Maps picks from the pool without the `taken` rows back to indices into the whole pool.
  Order rows_left_at(std::span<const Pick> picks, Order taken) const;

  sweep::TaskId add(sweep::TaskGraph& graph, const Request& request) const;

  struct Description {
    std::string name;
    std::string title;
    double cost;
  };
  Description describe(const Request& request) const;

  /// A digest of everything that decides a score, except the rows.
  Digest conditions(const ModelAndSeed& learner) const;

 private:
  void add_model_like_own(config::Model model);
  TrialRequest trial_of(const Request& request) const;

  const Materials& own_;
  std::vector<std::unique_ptr<Materials>> others_;
  std::size_t model_with_dropout_ = 0;

  std::vector<RowRef> pool_ = target().pool_refs();
  std::vector<std::size_t> source_sizes_ = source_sizes(target().pool());
  OrderShape shape_;
  ValidationSet dev_;
};

}  // namespace domsweep::jobs
