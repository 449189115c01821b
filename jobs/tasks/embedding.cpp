#include "jobs/tasks/embedding.hpp"

#include <utility>

#include "domsweep/core/wording.hpp"
#include "domsweep/text/hashed_embedding.hpp"
#include "domsweep/train/inference.hpp"

namespace domsweep::jobs {
namespace {

constexpr sweep::TaskKind embeddings_kind{.name = "embeddings", .version = 1, .shared = true};
constexpr double flops_per_hashed_row = 1e6;

Matrix embed(const Materials& materials, const RowSet& set) {
  if (const auto& tokenized = materials.sentence_model) {
    const TextModel& model = tokenized->model();
    const nn::SentenceEncoder encoder(model.config, model.pooling);
    return train::embed(encoder, model.initial_weights(encoder.layout(), 0), tokenized->tokens(set),
                        materials.compute);
  }
  Matrix vectors;
  for (const data::RowIndex row : set.rows) {
    vectors.append(text::hashed_embedding(materials.corpus.domains[set.domain].rows[row].text));
  }
  return vectors;
}

}  // namespace

sweep::TaskId add_embeddings(sweep::TaskGraph& graph, const Materials& materials, RowSet rows) {
  const auto& model = materials.sentence_model;
  return graph.add(
      {.kind = embeddings_kind,
       .settings = digest_of(model ? digest_of(model->digest(), materials.precision())
                                   : digest_of(config::builtin_hashed),
                             rows.texts),
       .title =
           fmt::format("embed {} of {}", count_of(rows.size(), "row"), materials.domain_name(rows)),
       .cost = model ? model->flops(rows) : flops_per_hashed_row * static_cast<double>(rows.size()),
       .run = [&materials, set = std::move(rows)](sweep::Inputs, const sweep::Saved&) {
         store::Integers ids;
         for (const data::RowIndex row : set.rows)
           ids.push_back(materials.corpus.domains[set.domain].rows[row].id());
         store::Record record{{"id", std::move(ids)}};
         record["values"] = embed(materials, set);
         return record;
       }});
}

}  // namespace domsweep::jobs
