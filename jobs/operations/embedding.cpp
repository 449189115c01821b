#include "jobs/operations/embedding.hpp"

#include "domsweep/nn/vectors.hpp"
#include "domsweep/stats/transport.hpp"

namespace domsweep::jobs {

store::Record Embed::run(Context& context) const {
  store::Record record{{"id", rows.ids()}};
  const auto* frozen = std::get_if<Frozen>(&encoder);
  record["values"] = frozen != nullptr
                         ? frozen->model.embed(rows.inputs(), frozen->part, context.machine.compute)
                         : predictor_of(std::get<Planned<FineTune>>(encoder), context).embed(rows);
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
