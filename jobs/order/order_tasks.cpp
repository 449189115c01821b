#include "jobs/order/order_tasks.hpp"

#include <algorithm>
#include <numeric>

#include "domsweep/core/wording.hpp"
#include "jobs/inputs/small_models.hpp"
#include "jobs/planning/add_ranking.hpp"
#include "jobs/planning/method_needs.hpp"

namespace domsweep::jobs {

std::vector<std::size_t> Request::to_numbers() const {
  std::vector<std::size_t> numbers{static_cast<std::size_t>(kind), learner.model, learner.seed,
                                   method ? *method + 1 : 0};
  numbers.insert(numbers.end(), rows.begin(), rows.end());
  return numbers;
}

Request Request::from_numbers(std::span<const std::size_t> numbers) {
  return {.kind = static_cast<Kind>(numbers[0]),
          .learner = {numbers[1], numbers[2]},
          .rows = {numbers.begin() + 4, numbers.end()},
          .method = numbers[3] > 0 ? std::optional(numbers[3] - 1) : std::nullopt};
}

OrderTasks::OrderTasks(const Materials& materials)
    : own_(materials),
      shape_{pool_.size(), materials.study.order.batch, materials.study.order.rounds},
      dev_(materials.task_model, target().dev) {
  const config::Study& study = materials.study;
  for (config::Model model : study.order.transfer_models) {
    model.max_length = study.model.max_length;
    if (nn::find_small_kind(model.name) != nullptr) model.word_vectors = study.model.word_vectors;
    add_model_like_own(std::move(model));
  }
  if (materials.models.task.small && !study.model.dropout &&
      any_needs(study.order.methods, &acquire::Needs::dropout)) {
    config::Model model = study.model;
    model.dropout = mc_dropout;
    add_model_like_own(std::move(model));
    model_with_dropout_ = others_.size();
  }
}

void OrderTasks::add_model_like_own(config::Model model) {
  config::Study study = own_.study;
  if (model.name != study.model.name)
    study.train.settings.front().learning_rate = model.usual_learning_rate;
  study.model = std::move(model);
  study.order.transfer_models.clear();
  Models models =
      open_models(study, needs_sentence_model(study, study.order.methods), own_.models.weights);
  others_.push_back(std::make_unique<Materials>(std::move(study), own_.corpus, own_.targets,
                                                std::move(models), own_.compute, own_.threads));
}

const Materials& OrderTasks::materials(std::size_t model) const {
  return model == 0 ? own_ : *others_.at(model - 1);
}

std::size_t OrderTasks::model_for(const config::MethodExpression& method) const {
  return any_needs({&method, 1}, &acquire::Needs::dropout) ? model_with_dropout_ : 0;
}

Order OrderTasks::rows_left_at(std::span<const Pick> picks, Order taken) const {
  std::ranges::sort(taken);
  Order rows;
  for (const Pick& pick : picks) {
    const auto before = std::span(source_sizes_).first(pick.source);
    const std::size_t first = std::reduce(before.begin(), before.end());
    std::size_t& row = rows.emplace_back(first + pick.position);
    for (const std::size_t gone : taken) row += first <= gone && gone <= row ? 1 : 0;
  }
  return rows;
}

TrialRequest OrderTasks::trial_of(const Request& request) const {
  const Materials& with = materials(request.learner.model);
  double flops = 0;
  for (const std::size_t row : request.rows) flops += with.flops(pool_[row].domain, 1);
  return {fmt::format("{} after {}", with.study.model.name,
                      count_of(request.rows.size(), "acquired row")),
          request.learner.seed,
          {Acquisition::Listed{target().labelled_pool(), request.rows}},
          flops};
}

sweep::TaskId OrderTasks::add(sweep::TaskGraph& graph, const Request& request) const {
  const Materials& with = materials(request.learner.model);
  const config::Order& settings = with.study.order;
  const std::size_t seed = request.learner.seed;
  const auto target_by_then = [&] {
    return target().after(own_.corpus, picks_at(request.rows, source_sizes_));
  };

  if (request.kind == Request::Kind::score)
    return add_dev_score(graph, with, target(), trial_of(request), dev_);
  if (request.kind == Request::Kind::map) {
    const Texts rows = target_by_then().labelled.texts();
    return with.add(graph, DrawMap{rows}, {"map the first batches", cost_of_mapping(rows.size())})
        .task;
  }
  if (request.kind == Request::Kind::ranking) {
    ResultLinks unused;
    return RankingPlanner{graph, with,           target_by_then(),    unused,
                          seed,  settings.batch, settings.method_seed}
        .add(settings.methods[*request.method])
        .task;
  }

  TrialRequest trial = trial_of(request);
  if (request.method &&
      any_needs({&settings.methods[*request.method], 1}, &acquire::Needs::full_model))
    trial.trained = add_model(graph, with, target_by_then().labelled, seed);
  return add_trial(graph, with, target(), trial);
}

OrderTasks::Description OrderTasks::describe(const Request& request) const {
  sweep::TaskGraph graph;
  const sweep::TaskId task = add(graph, request);
  return {graph.name_of(task), graph[task].title, graph[task].cost};
}

Digest OrderTasks::conditions(const ModelAndSeed& learner) const {
  return digest_of(describe({Request::Kind::score, learner}).name);
}

}  // namespace domsweep::jobs
