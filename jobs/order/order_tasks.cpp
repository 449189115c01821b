#include "jobs/order/order_tasks.hpp"

#include <algorithm>

#include "domsweep/core/wording.hpp"
#include "jobs/inputs/method_needs.hpp"
#include "jobs/inputs/small_models.hpp"
#include "jobs/tasks/maps.hpp"
#include "jobs/tasks/ranking.hpp"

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
      dev_(materials.problem->encode(materials.rows(target().dev))) {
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
    study.train.settings.front().learning_rate = config::usual_learning_rate(model.name, study.use);
  study.model = std::move(model);
  study.order.transfer_models.clear();
  Models models =
      open_models(study, needs_sentence_model(study.order.methods), own_.models.weights);
  others_.push_back(std::make_unique<Materials>(std::move(study), own_.corpus, own_.targets,
                                                std::move(models), own_.compute, own_.threads));
}

const Materials& OrderTasks::materials(std::size_t model) const {
  return model == 0 ? own_ : *others_.at(model - 1);
}

std::size_t OrderTasks::model_for(const std::string& method) const {
  return any_needs({&method, 1}, &acquire::Needs::dropout) ? model_with_dropout_ : 0;
}

std::vector<Pick> OrderTasks::picks_of(const Order& rows) const {
  std::vector<Pick> picks(rows.size());
  std::ranges::transform(rows, picks.begin(), [&](std::size_t row) { return picks_[row]; });
  return picks;
}

Order OrderTasks::rows_left_at(std::span<const Pick> picks, Order taken) const {
  std::ranges::sort(taken);
  Order rows;
  for (const Pick& pick : picks) {
    const std::size_t first =
        std::ranges::lower_bound(picks_, pick.source, {}, &Pick::source) - picks_.begin();
    std::size_t& row = rows.emplace_back(first + pick.position);
    for (const std::size_t gone : taken) row += first <= gone && gone <= row ? 1 : 0;
  }
  return rows;
}

Acquisition OrderTasks::acquisition_of(const Request& request) const {
  const Materials& with = materials(request.learner.model);
  double flops = 0;
  for (const std::size_t row : request.rows) flops += with.flops(pool_[row].domain, 1);
  return {.title = fmt::format("{} after {}", with.study.model.name,
                               count_of(request.rows.size(), "acquired row")),
          .settings = digest_of(target().pool_digest(), request.rows),
          .forward_flops = flops,
          .pick = [picks = picks_of(request.rows)](sweep::Inputs) { return picks; }};
}

sweep::TaskId OrderTasks::add(sweep::TaskGraph& graph, const Request& request,
                              std::deque<Target>& targets) const {
  const Materials& with = materials(request.learner.model);
  const config::Order& settings = with.study.order;
  const std::size_t seed = request.learner.seed;
  const auto target_by_then = [&]() -> const Target& {
    return targets.emplace_back(target().after(with.corpus, picks_of(request.rows)));
  };

  if (request.kind == Request::Kind::score)
    return add_dev_score(graph, with, target(), seed, acquisition_of(request), dev_);
  if (request.kind == Request::Kind::map) return add_map(graph, with, target_by_then().labelled);
  if (request.kind == Request::Kind::ranking) {
    Exhibits unused;
    return add_ranking(
        graph, with, target_by_then(),
        {settings.methods[*request.method], seed, settings.batch, settings.method_seed}, unused);
  }

  std::optional<sweep::TaskId> trained;
  if (request.method &&
      any_needs({&settings.methods[*request.method], 1}, &acquire::Needs::full_model))
    trained = add_model(graph, with, target_by_then().labelled, seed);
  return add_trials(graph, with, target(), seed, acquisition_of(request), trained).front();
}

OrderTasks::Description OrderTasks::describe(const Request& request) const {
  sweep::TaskGraph graph;
  std::deque<Target> targets;
  const sweep::TaskId task = add(graph, request, targets);
  return {graph.name_of(task), graph[task].title, graph[task].cost};
}

Digest OrderTasks::footing(const Learner& learner) const {
  return digest_of(describe({Request::Kind::score, learner}).name);
}

}  // namespace domsweep::jobs
