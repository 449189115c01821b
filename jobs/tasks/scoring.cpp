#include "jobs/tasks/scoring.hpp"

#include "domsweep/acquire/uncertainty.hpp"
#include "domsweep/core/random.hpp"
#include "jobs/tasks/task_model.hpp"

namespace domsweep::jobs {
namespace {

constexpr sweep::TaskKind readings_kind{.name = "readings", .version = 2, .shared = true};
constexpr sweep::TaskKind disagreement_kind{.name = "disagreement", .version = 1, .shared = true};

constexpr sweep::TaskKind samples_kind{.name = "samples", .version = 1, .shared = true};

/// From each row's text, so that its noise does not depend on its place in the pool.
std::vector<std::uint64_t> noise_seeds(const Rows& rows, const Encoded& encoded, std::size_t seed,
                                       std::size_t pass) {
  std::vector<std::uint64_t> seeds;
  for (std::size_t row = 0; row < rows.size(); ++row) {
    const std::size_t end =
        row + 1 < rows.size() ? encoded.first_sequences[row + 1] : encoded.sequences.size();
    for (Random noise("dropout pass", seed, pass, rows[row]->id()); seeds.size() < end;)
      seeds.push_back(noise.next());
  }
  return seeds;
}

Matrix measure_disagreement(const Materials& materials, const TaskModel& model, const Rows& rows,
                            std::size_t seed) {
  const auto encoded = materials.problem->encode(rows);
  std::vector<std::vector<std::string>> votes(rows.size());
  std::vector<float> mean_entropies(rows.size());
  for (std::size_t pass = 0; pass < acquire::dropout_passes; ++pass) {
    const auto readings =
        encoded->read(model.logits(*encoded, noise_seeds(rows, *encoded, seed, pass)));
    for (std::size_t row = 0; row < rows.size(); ++row) {
      votes[row].push_back(materials.problem->vote(*rows[row], readings[row].predictions));
      mean_entropies[row] +=
          readings[row].uncertainty[acquire::entropy_column] / acquire::dropout_passes;
    }
  }
  Matrix values;
  for (std::size_t row = 0; row < rows.size(); ++row)
    values.append(std::array{acquire::variation_ratio(votes[row]), mean_entropies[row]});
  return values;
}

Matrix sample(const Materials& materials, const TaskModel& model, const Rows& rows,
              std::size_t seed, Sampled kept) {
  std::vector<std::uint64_t> seeds(acquire::sampled_passes);
  std::ranges::generate(
      seeds, [noise = Random("sampled passes", seed)]() mutable { return noise.next(); });
  Matrix all = model.sampled_logits(*materials.problem->encode(rows), seeds);

  const std::size_t classes = materials.corpus.labels.size();
  for (std::size_t first = 0; first < all.values.size(); first += classes)
    softmax(std::span(all.values).subspan(first, classes), 0, 1, 1);
  if (kept == Sampled::probabilities) return all;

  Matrix summaries;
  for (std::size_t row = 0; row < all.rows(); ++row)
    summaries.append(acquire::summarize_passes(all.row(row), classes));
  return summaries;
}

store::Record to_record(std::span<const Reading> readings) {
  Matrix values;
  Matrix probabilities;
  for (const Reading& reading : readings) {
    values.append(reading.uncertainty);
    probabilities.append(reading.probabilities);
  }
  return {{"predictions", predictions_in(readings)},
          {"values", values},
          {"probabilities", probabilities}};
}

}  // namespace

sweep::TaskId add_readings(sweep::TaskGraph& graph, const Materials& materials, sweep::TaskId model,
                           RowSet rows) {
  return graph.add(
      {.kind = readings_kind,
       .settings = rows.texts,
       .inputs = {model},
       .title = fmt::format("score {} after: {}", materials.domain_name(rows), graph[model].title),
       .cost = materials.flops(rows),
       .run = [&materials, set = std::move(rows)](sweep::Inputs inputs, const sweep::Saved&) {
         return unless_diverged(
             [&] { return to_record(TaskModel(materials, *inputs[0]).read(set)); });
       }});
}

sweep::TaskId add_disagreement(sweep::TaskGraph& graph, const Materials& materials,
                               sweep::TaskId model, RowSet rows, std::size_t seed) {
  return graph.add(
      {.kind = disagreement_kind,
       .settings = digest_of(rows.texts, seed),
       .inputs = {model},
       .title = fmt::format("score {} with dropout after: {}", materials.domain_name(rows),
                            graph[model].title),
       .cost = acquire::dropout_passes * materials.flops(rows),
       .run = [&materials, seed, set = std::move(rows)](sweep::Inputs inputs, const sweep::Saved&) {
         return store::Record{
             {"values", measure_disagreement(materials, TaskModel(materials, *inputs[0]),
                                             materials.rows(set), seed)}};
       }});
}

sweep::TaskId add_samples(sweep::TaskGraph& graph, const Materials& materials, sweep::TaskId model,
                          RowSet rows, std::size_t seed, Sampled kept) {
  return graph.add({.kind = samples_kind,
                    .settings = digest_of(rows.texts, seed, static_cast<int>(kept)),
                    .inputs = {model},
                    .title = fmt::format("sample dropout on {} after: {}",
                                         materials.domain_name(rows), graph[model].title),
                    .cost = acquire::sampled_passes * materials.flops(rows),
                    .run = [&materials, seed, kept, set = std::move(rows)](sweep::Inputs inputs,
                                                                           const sweep::Saved&) {
                      return store::Record{
                          {"values", sample(materials, TaskModel(materials, *inputs[0]),
                                            materials.rows(set), seed, kept)}};
                    }});
}

}  // namespace domsweep::jobs
