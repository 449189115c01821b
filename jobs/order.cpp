// The order: active learning in rounds, beside the best order that annealing can find.

#include "domsweep/core/error.hpp"
#include "domsweep/core/wording.hpp"
#include "jobs/analyses/orders.hpp"
#include "jobs/job.hpp"
#include "jobs/order/order_progress.hpp"

namespace domsweep::jobs {
namespace {

Scope order_scope(const config::Study& study) {
  const config::Order& order = study.order;
  const std::size_t orders =
      order.methods.size() + order.random_orders + (order.searches() ? 1 : 0);
  const OrderShape shape{.batch = order.batch, .rounds = order.rounds};
  const std::size_t trainings =
      1 + (orders * order.rounds) +
      (order.chains * shape.trainings_in(order.steps + order.greedy_steps));
  return {.written = order.written,
          .targets = {order.target},
          .methods = order.methods,
          .work = {.units = static_cast<double>(orders),
                   .fine_tunes = static_cast<double>(study.seeds.size() * trainings)}};
}

void require_order_pool(const config::Study& study, const data::Corpus& /*corpus*/,
                        const Target& target) {
  const std::size_t wanted = study.order.batch * study.order.rounds;
  if (wanted <= target.pool_size()) return;
  throw InputError(
      "order.batch x order.rounds is {}, but the pool for {} has {}; lower those, or raise "
      "split.pool",
      with_commas(wanted), target.name, count_of(target.pool_size(), "row"));
}

/// Each round's graph is what is needed next, and no more.
class OrderPlan final : public Plan {
 public:
  explicit OrderPlan(const Materials& materials) : tasks_(materials), progress_(tasks_) {
    const OrderShape& shape = tasks_.shape();
    const Order middling =
        OrderShape{shape.pool, 1 + (shape.batch * shape.rounds / 2), 1}.random_order(0);
    cost_of_a_training_ = tasks_.describe({Request::Kind::score, {}, middling}).cost;
  }

  bool forgets_rounds() const override { return true; }

  Outlook outlook() const override {
    const std::size_t trainings = progress_.trainings_to_come();
    return {trainings, cost_of_a_training_ * static_cast<double>(trainings)};
  }

  Choice choose(const store::Store& store) const override {
    Choice choice;
    for (const Request& request : progress_.advance(store)) choice.push_back(request.to_numbers());
    return choice;
  }

  void tidy(const store::Store& store) override { progress_.fold_scores(store); }

  void extend(const Choice& choice) override {
    for (const auto& numbers : choice) tasks_.add(graph, Request::from_numbers(numbers));
  }

  Reduction reduce(const store::Store& store) const override {
    progress_.advance(store);
    return analyse_orders(tasks_, progress_);
  }

 private:
  OrderTasks tasks_;
  mutable OrderProgress progress_;
  double cost_of_a_training_;
};

}  // namespace

const Job& order_job() {
  static const Job job{.name = "order",
                       .purpose = "Acquire rows in rounds, and search for the best order to do so",
                       .unit = "order",
                       .how_to_shrink = "lower order.steps, order.chains or order.random_orders",
                       .use = config::Use::order,
                       .most_fine_tunes = 20'000'000,  // Only their scores are kept.
                       .scope = order_scope,
                       .require_pool = require_order_pool,
                       .plan = make_plan<OrderPlan>};
  return job;
}

}  // namespace domsweep::jobs
