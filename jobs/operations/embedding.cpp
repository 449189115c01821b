#include "jobs/operations/embedding.hpp"

#include "domsweep/nn/vectors.hpp"
#include "domsweep/stats/transport.hpp"

namespace domsweep::jobs {

store::Record Embed::run(Context& context) const {
  store::Record record{{"id", rows.ids()}};
  if (const auto* trained = std::get_if<Planned<FineTune>>(&encoder)) {
    record["values"] = predictor_of(*trained, context).embed(rows);
    return record;
  }
  const auto& [model, part] = std::get<Frozen>(encoder);
  try {
    record["values"] = model.embed(rows.inputs(), part, context.machine.compute);
  } catch (const train::Diverged& error) {
    throw Error("{}", error.what());  // Nothing was trained, so this is a failure.
  }
  return record;
}

store::Record Distance::run(Context& context) const {
  const auto sample = [&](const auto& shards, const std::vector<std::size_t>& counts) {
    acquire::Rows vectors;
    for (std::size_t shard = 0; shard < shards.size(); ++shard) {
      const Embed::Result all = context[shards[shard]];
      for (std::size_t row = 0; row < counts[shard]; ++row)
        vectors.push_back(all.vectors().row(row));
    }
    return vectors;
  };
  const Matrix costs = nn::pairwise_distances(sample(to, rows_to), sample(from, rows_from));
  return {{"distance", stats::transport_cost(costs)}};
}

}  // namespace domsweep::jobs
