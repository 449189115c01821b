#include "jobs/planning/add_probes.hpp"

#include "domsweep/core/wording.hpp"
#include "jobs/planning/add_embeddings.hpp"

namespace domsweep::jobs {
namespace {

constexpr double flops_per_probed_row = 1e7;

}  // namespace

ProbePlanner::ProbePlanner(sweep::TaskGraph& graph, const Materials& materials,
                           const Target& target, acquire::Embedding kind, std::size_t seed)
    : graph_(graph), materials_(materials) {
  const auto add = [&](const RowSet& rows) {
    labelled_.push_back({rows, add_embeddings(graph, materials, kind, target, seed, rows)});
  };
  add(target.train);
  std::ranges::for_each(target.rounds, add);
}

bool ProbePlanner::can_fit(std::size_t rounds) const {
  return materials_.study.task.has_one_class_a_row() && materials_.corpus.labels.size() > 1 &&
         (rounds > 0 || labelled_.front().rows.size() > 0);
}

std::vector<EmbeddedRows> ProbePlanner::parts(std::size_t first, std::size_t rounds) const {
  const auto own = std::span(labelled_).first(rounds + 1).subspan(first);
  std::vector<EmbeddedRows> all(own.begin(), own.end());
  if (const LabelledRows& names = materials_.class_names; names.size() > 0) {
    Embed embed = *labelled_.front().embedded.operation;
    embed.rows = names.texts();
    all.push_back(
        {names, materials_.add(graph_, embed, {"embed the classes' names", flops_per_probed_row})});
  }
  return all;
}

Listing ProbePlanner::listing(std::string_view verb, std::size_t rounds) const {
  double rows = 0;
  for (const EmbeddedRows& part : std::span(labelled_).first(rounds + 1))
    rows += static_cast<double>(part.rows.size());
  return {fmt::format("{} a probe after {}", verb, count_of(rounds, "round")),
          flops_per_probed_row * rows};
}

Planned<FitProbe> ProbePlanner::fit(std::size_t rounds) const {
  return materials_.add(graph_, FitProbe{parts(0, rounds), materials_.corpus.labels.size()},
                        listing("fit", rounds));
}

Planned<ScoreProbe> ProbePlanner::score(std::size_t rounds, std::optional<Texts> left_out) const {
  return materials_.add(
      graph_,
      ScoreProbe{labelled_.front(), parts(1, rounds), materials_.corpus.labels.size(),
                 materials_.fewest_rows_of_a_known_class(), std::move(left_out)},
      listing("score", rounds));
}

}  // namespace domsweep::jobs
