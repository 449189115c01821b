#include "jobs/operations/trials.hpp"

#include <ranges>

#include "domsweep/core/random.hpp"
#include "jobs/operations/recent_results.hpp"

namespace domsweep::jobs {
namespace {

struct Acquirer {
  RowList operator()(const Acquisition::Nothing& /*nothing*/) const { return {}; }

  RowList operator()(const Acquisition::TopRanked& top) const {
    return top.pool.at(context[top.ranking].pick(top.budget, top.within, seed));
  }

  RowList operator()(const Acquisition::Drawn& drawn) const {
    RowList rows;
    for (const auto& [source, count] : drawn.shares.counts) {
      const auto order = Random("mixture", drawn.seed).permutation(source.size());
      for (const std::size_t row : std::views::take(order, static_cast<std::ptrdiff_t>(count)))
        rows.push_back(source.list()[row]);
    }
    return rows;
  }

  RowList operator()(const Acquisition::Listed& listed) const {
    return listed.pool.at(picks_at(listed.rows, listed.pool.source_sizes()));
  }

  std::size_t seed;
  const Context& context;
};

}  // namespace

Digest Acquisition::Drawn::Shares::key() const {
  Hasher hasher;
  for (const auto& [source, count] : counts) hasher.add(digest_of(source.key(), count));
  return hasher.digest();
}

RowList Acquisition::added_to(const LabelledRows& train, std::size_t seed,
                              const Context& context) const {
  RowList all = train.list();
  std::ranges::copy(std::visit(Acquirer{seed, context}, rows), std::back_inserter(all));
  return all;
}

store::Record Trial::run(Context& context) const {
  const auto evaluate = [&](const Predictor& predictor) {
    return store::Record{{"dev_predictions", predictor.predict(dev)},
                         {"test_predictions", predictor.predict(test)},
                         {"loss", predictor.state.epoch_loss}};
  };
  if (trained) return evaluate(predictor_of(trained->planned, context));
  const RowList rows = acquisition.added_to(train, learner.training.seed, context);
  const auto train_and_evaluate = [&] {
    return resumably(learner, context, [&](Predictor& predictor) {
      learner.fit(predictor, rows);
      return evaluate(predictor);
    });
  };
  // Ranks that share a trial skip the cache below, since they must all train it together.
  if (!std::holds_alternative<Acquisition::TopRanked>(acquisition.rows) ||
      context.machine.compute.team->size() > 1)
    return train_and_evaluate();
  // Two methods may choose the same rows, which their keys cannot show.
  static RecentResults recent;
  return recent.get(
      digest_of(Key(learner).settings(), LabelledRows(rows).key(), dev.key(), test.key()),
      train_and_evaluate);
}

store::Record DevScore::run(Context& context) const {
  return resumably(learner, context, [&](Predictor& predictor) {
    learner.fit(predictor, acquisition.added_to(train, learner.training.seed, context));
    return store::Record{{"dev", predictor.score(dev, metric)}};
  });
}

}  // namespace domsweep::jobs
