#include "jobs/order/order_progress.hpp"

#include <algorithm>
#include <numeric>
#include <ranges>

namespace domsweep::jobs {
namespace {

constexpr std::size_t scores_a_file = 2000;
constexpr std::size_t most_background_rows = 1000;
constexpr std::size_t most_mapped_of_an_order = 200;

}  // namespace

OrderProgress::OrderProgress(const OrderTasks& tasks) : tasks_(tasks) {
  const config::Order& settings = study().order;
  const auto add_random_orders = [&](const ModelAndSeed& learner, std::size_t count,
                                     bool is_transfer) {
    for (std::size_t number = 0; number < count; ++number) {
      lines_.push_back({acquire::random_method, number, learner, is_transfer,
                        tasks.shape().random_order(digest_of(settings.method_seed, number).low)});
    }
  };

  for (const std::size_t seed : study().seeds) {
    for (std::size_t index = 0; const auto& method : settings.methods)
      lines_.push_back({method.name, seed, {tasks.model_for(method), seed}, false, {}, index++});
    add_random_orders({0, seed}, settings.random_orders, false);
    if (!settings.searches()) continue;

    SeedSearch& search = searches_.emplace_back(seed, ScoreBook(tasks.conditions({0, seed})));
    for (std::size_t chain = 0; chain < settings.chains; ++chain) {
      search.chains.emplace_back(
          Annealing{tasks.shape(), settings.steps, settings.greedy_steps, settings.cooling},
          digest_of(settings.method_seed, seed, chain).low);
    }
  }
  for (const ModelAndSeed& learner : transfer_learners()) {
    if (learner.model > 0 || !std::ranges::binary_search(study().seeds, learner.seed))
      add_random_orders(learner, std::min(settings.random_orders, random_orders_in_transfer), true);
  }
}

std::vector<ModelAndSeed> OrderProgress::transfer_learners() const {
  const config::Order& settings = study().order;
  std::set<ModelAndSeed> learners;
  for (const auto* seeds : {&study().seeds, &settings.transfer_seeds}) {
    for (const std::size_t seed : *seeds) learners.insert({0, seed});
  }
  for (std::size_t model = 1; model <= settings.transfer_models.size(); ++model)
    learners.insert({model, study().seeds.front()});
  if (learners.size() == 1 || !settings.searches()) return {};
  return {learners.begin(), learners.end()};
}

std::vector<Request> OrderProgress::advance(const store::Store& store) {
  for (SeedSearch& search : searches_) advance(store, search);
  for (Line& line : lines_) {
    extend(store, line);
    score(store, line);
  }
  if (!map_) ask_for_map(store);
  return std::exchange(wanted_, {});
}

template <class Operation>
std::optional<typename Operation::Result> OrderProgress::ask(const store::Store& store,
                                                             Request request) {
  const std::string name = tasks_.describe(request).name;
  auto answer = find_result<typename Operation::Result>(store, name);
  if (!answer && asked_.insert(name).second) wanted_.push_back(std::move(request));
  return answer;
}

void OrderProgress::advance(const store::Store& store, SeedSearch& search) {
  if (search.is_done) return;
  search.book.collect(store);
  const Chain::Scores scores = std::bind_front(&ScoreBook::find, &search.book);
  // About two tasks a worker, so that few wait for the round's end.
  const std::size_t enough =
      1 + (2 * (tasks_.materials().workers - 1) / (searches_.size() * search.chains.size()));

  for (Chain& chain : search.chains) {
    chain.advance(scores);
    const std::vector<Order> prefixes = chain.wanted(scores, enough);
    if (std::ranges::any_of(prefixes, [&](const Order& each) { return search.book.is_lost(each); }))
      continue;
    for (const Order& prefix : prefixes) {
      wanted_.push_back({Request::Kind::score, {0, search.seed}, prefix});
      search.book.expect(prefix, tasks_.describe(wanted_.back()).name);
    }
  }

  search.is_done = std::ranges::all_of(search.chains, &Chain::is_done);
  if (!search.is_done) return;
  const Order& best =
      std::ranges::max_element(search.chains, {}, &Chain::best_quality)->best_order();
  const ModelAndSeed own{0, search.seed};
  lines_.push_back({optimal_method, search.seed, own, false, best});
  for (const ModelAndSeed& learner : transfer_learners()) {
    if (learner != own) lines_.push_back({optimal_method, search.seed, learner, true, best});
  }
}

void OrderProgress::extend(const store::Store& store, Line& line) {
  const OrderShape& shape = tasks_.shape();
  while (line.heuristic) {
    const Request request{Request::Kind::ranking, line.learner, line.order, line.heuristic};
    const auto ranking = ask<Rank>(store, request);
    if (!ranking) return;
    if (const auto none = ranking->no_answer()) {
      if (none->diverged) diverged_.push_back({tasks_.describe(request).title, none->reason});
      line.undefined = none->reason;
      line.heuristic.reset();
      return;
    }

    const Order batch = tasks_.rows_left_at(ranking->top(shape.batch), line.order);
    line.order.insert(line.order.end(), batch.begin(), batch.end());
    shape.sort_batches(line.order);
    if (line.order.size() == shape.batch * shape.rounds) line.heuristic.reset();
  }
}

void OrderProgress::score(const store::Store& store, Line& line) {
  const Materials& materials = tasks_.materials(line.learner.model);
  const std::size_t known_rounds = line.order.size() / tasks_.shape().batch;
  for (std::size_t round = 0; round <= known_rounds; ++round) {
    if (line.points.contains(round)) continue;
    const Prefix rows = tasks_.shape().prefix(line.order, round);
    const Request request{Request::Kind::trial,
                          line.learner,
                          {rows.begin(), rows.end()},
                          round == known_rounds ? line.heuristic : std::nullopt};
    const auto trial = ask<Trial>(store, request);
    if (!trial) continue;
    const Scoreboard::Scored& point = line.points[round] =
        score_trial(materials, *trial, tasks_.target(), materials.study.train.settings.front());
    if (!point.verdict.has_scores())
      diverged_.push_back({tasks_.describe(request).title, point.reason});
  }
}

std::vector<const Line*> OrderProgress::examples() const {
  std::map<std::string, const Line*> first;
  for (const Line& line : lines_) {
    const bool is_whole = line.order.size() == tasks_.shape().batch * tasks_.shape().rounds;
    if (is_whole && !line.is_transfer && line.learner.seed == study().seeds.front())
      first.emplace(line.method, &line);
  }
  const auto lines = first | std::views::values;
  return {lines.begin(), lines.end()};
}

void OrderProgress::ask_for_map(const store::Store& store) {
  const auto is_growing = [](const Line& line) { return line.heuristic.has_value(); };
  if (!std::ranges::all_of(searches_, &SeedSearch::is_done) ||
      std::ranges::any_of(lines_, is_growing))
    return;

  const OrderShape& shape = tasks_.shape();
  const Order background =
      OrderShape{shape.pool, std::min(shape.pool, most_background_rows), 1}.random_order(0);
  std::set<std::size_t> rows(background.begin(), background.end());
  for (const Line* line : examples()) {
    for (const std::size_t row :
         line->order |
             std::views::take(std::min(batches_mapped * shape.batch, most_mapped_of_an_order)))
      rows.insert(row);
  }
  const Order mapped(rows.begin(), rows.end());
  if (const auto map = ask<DrawMap>(store, {Request::Kind::map, {}, mapped}))
    map_ = {mapped, map->pca(), map->tsne()};
}

void OrderProgress::fold_scores(const store::Store& store) {
  for (SeedSearch& search : searches_) search.book.fold(store, search.is_done ? 1 : scores_a_file);
}

std::size_t OrderProgress::trainings_to_come() const {
  const OrderShape& shape = tasks_.shape();
  std::size_t count = 0;
  for (const Line& line : lines_)
    count += line.heuristic ? shape.rounds - (line.order.size() / shape.batch) : 0;
  for (const SeedSearch& search : searches_) {
    for (const Chain& chain : search.chains) count += shape.trainings_in(chain.steps_left());
  }
  return count;
}

}  // namespace domsweep::jobs
