#include "jobs/tasks/embedding.hpp"

#include "domsweep/core/wording.hpp"
#include "domsweep/text/hashed_embedding.hpp"
#include "domsweep/train/inference.hpp"
#include "jobs/tasks/task_model.hpp"
#include "jobs/tasks/training.hpp"

namespace domsweep::jobs {
namespace {

constexpr sweep::TaskKind embeddings_kind{.name = "embeddings", .version = 1, .shared = true};
constexpr double flops_per_hashed_row = 1e6;

/// Questions on one passage lie side by side, and share its embedding.
Matrix embed(const Materials& materials, const Rows& rows, acquire::Embedding part) {
  std::vector<std::string> texts;
  std::vector<std::size_t> text_of_row;
  for (const data::Row* row : rows) {
    std::string text = text_to_embed(*row, part);
    if (texts.empty() || texts.back() != text) texts.push_back(std::move(text));
    text_of_row.push_back(texts.size() - 1);
  }

  Matrix distinct;
  if (const auto& model = materials.models.sentence) {
    std::deque<std::vector<TokenId>> ids;
    for (const std::string& text : texts) ids.push_back(model->encode(text).tokens);
    const nn::SentenceEncoder encoder(model->config, model->pooling);
    distinct = train::embed(
        encoder,
        materials.sentence_weights.get(*model, encoder.layout(), 0, materials.compute.device),
        std::vector<Tokens>(ids.begin(), ids.end()), materials.compute);
  } else {
    for (const std::string& text : texts) distinct.append(text::hashed_embedding(text));
  }
  Matrix vectors;
  for (const std::size_t text : text_of_row) vectors.append(distinct.row(text));
  return vectors;
}

store::Record with_ids(const Rows& rows, Matrix vectors) {
  store::Record record{{"id", ids_of(rows)}};
  record["values"] = std::move(vectors);
  return record;
}

sweep::TaskId add_sentence_embeddings(sweep::TaskGraph& graph, const Materials& materials,
                                      acquire::Embedding part, RowSet rows) {
  const auto& model = materials.models.sentence;
  const double flops_per_row =
      model ? materials.sentence_lengths[rows.domain].flops_per_row : flops_per_hashed_row;
  return graph.add(
      {.kind = embeddings_kind,
       .settings = digest_of(model ? digest_of(model->digest(), materials.precision())
                                   : digest_of(config::builtin_hashed),
                             static_cast<int>(part), rows.texts),
       .title =
           fmt::format("embed {} of {}", count_of(rows.size(), "row"), materials.domain_name(rows)),
       .cost = flops_per_row * static_cast<double>(rows.size()),
       .run = [&materials, part, set = std::move(rows)](sweep::Inputs, const sweep::Saved&) {
         return with_ids(materials.rows(set), embed(materials, materials.rows(set), part));
       }});
}

sweep::TaskId add_task_embeddings(sweep::TaskGraph& graph, const Materials& materials,
                                  sweep::TaskId model, RowSet rows) {
  return graph.add(
      {.kind = embeddings_kind,
       .settings = rows.texts,
       .inputs = {model},
       .title = fmt::format("embed {} after: {}", materials.domain_name(rows), graph[model].title),
       .cost = materials.flops(rows),
       .run = [&materials, set = std::move(rows)](sweep::Inputs inputs, const sweep::Saved&) {
         return with_ids(materials.rows(set), TaskModel(materials, *inputs[0]).embed(set));
       }});
}

}  // namespace

sweep::TaskId add_embeddings(sweep::TaskGraph& graph, const Materials& materials,
                             acquire::Embedding kind, const Target& target, std::size_t seed,
                             RowSet rows) {
  if (acquire::is_sentence_embedding(kind))
    return add_sentence_embeddings(graph, materials, kind, std::move(rows));
  const RowSet& trained_on = kind == acquire::Embedding::task ? target.half_a : target.labelled;
  return add_task_embeddings(graph, materials, add_model(graph, materials, trained_on, seed),
                             std::move(rows));
}

}  // namespace domsweep::jobs
