#include "jobs/operations/suggesting.hpp"

namespace domsweep::jobs {

store::Record Suggest::run(Context& context) const {
  std::vector<Input> rows;
  for (const Pick& pick : context[ranking].top(budget))
    rows.push_back(ranking->pool()[pick.source][pick.position]);
  const Predictor predictor = predictor_of(model, context);
  const auto encoded = predictor.model.problem().encode(rows);
  const std::vector<Reading> readings = encoded->read(predictor.logits(*encoded));
  store::Integers counts;
  for (const Reading& reading : readings) counts.push_back(std::ssize(reading.predictions));
  return {{"predictions", predictions_in(readings)}, {"counts", counts}};
}

std::vector<Predictions> Suggest::Result::by_row() const {
  std::vector<Predictions> rows;
  Predictions left = get<store::Integers>("predictions");
  for (const std::int64_t count : get<store::Integers>("counts"))
    left = left.subspan(rows.emplace_back(left.first(count)).size());
  return rows;
}

}  // namespace domsweep::jobs
