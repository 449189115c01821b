#include "jobs/operations/trials.hpp"

#include <ranges>

#include "domsweep/core/random.hpp"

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
  return resumably(learner, context, [&](Predictor& predictor) {
    learner.fit(predictor, rows);
    return evaluate(predictor);
  });
}

bool Trial::may_repeat_another() const {
  return std::holds_alternative<Acquisition::TopRanked>(acquisition.rows);
}

Digest Trial::fingerprint(const Context& context) const {
  const Planned<Rank>& ranking = std::get<Acquisition::TopRanked>(acquisition.rows).ranking;
  if (context[ranking].no_answer()) return digest_of(Key(*this).settings(), ranking.task);
  const LabelledRows rows(acquisition.added_to(train, learner.training.seed, context));
  return digest_of(Key(learner).settings(), rows.key(), dev.key(), test.key());
}

store::Record DevScore::run(Context& context) const {
  return resumably(learner, context, [&](Predictor& predictor) {
    learner.fit(predictor, acquisition.added_to(train, learner.training.seed, context));
    return store::Record{{"dev", predictor.score(dev, metric)}};
  });
}

}  // namespace domsweep::jobs
