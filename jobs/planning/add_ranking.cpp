#include "jobs/planning/add_ranking.hpp"

#include "jobs/planning/add_embeddings.hpp"
#include "jobs/planning/add_probes.hpp"
#include "jobs/planning/add_training.hpp"
#include "jobs/planning/method_needs.hpp"
#include "jobs/planning/shares.hpp"

namespace domsweep::jobs {
namespace {

using acquire::Embedding;
using store::escape_name;

constexpr double flops_per_ranked_row = 1e6;
constexpr double bytes_per_ranked_row = (4 * sizeof(std::int64_t)) + sizeof(float);

struct EvidencePlanner : RankingPlanner {
  EvidenceSources plan(const acquire::Needs& needs) const {
    EvidenceSources sources{.seed = method_seed, .pool = target.pool()};
    if (is_served_by_probe(materials.study, needs)) {
      add_probe_outputs(needs, sources);
    } else {
      add_model_outputs(needs, sources);
    }
    if (needs.child_scores) sources.children = add_children();
    if (needs.texts) sources.target_texts = target.train.texts();
    if (needs.shares != acquire::Shares::none)
      sources.shares = shares_for(needs.shares, materials.study, materials.corpus, target);
    if (needs.budget) sources.budget = budget;
    if (needs.probe) sources.shortlisted = shortlisted();
    return sources;
  }

  std::optional<std::vector<std::size_t>> shortlisted() const {
    std::vector<std::size_t> places;
    for (std::size_t place = 0; const auto& [domain, row] : target.pool_refs()) {
      if (!materials.corpus.domains[domain].is_sampled(row)) places.push_back(place);
      ++place;
    }
    return places.empty() ? std::nullopt : std::optional(places);
  }

  Planned<FineTune> model() const { return add_model(graph, materials, target.labelled, seed); }
  std::optional<Int8> int8() const { return materials.int8_for(materials.models.task); }
  Planned<Predict> predict(const RowSet& rows) const {
    return add_predictions(graph, materials, model(), rows, int8());
  }

  /// `add_shard` is given its rows and its number within its domain.
  template <class Adder>
  auto over_pool(const Adder& add_shard) const {
    std::vector<std::invoke_result_t<Adder, RowSet, std::size_t>> shards;
    for (const RowSet& source : target.sources) {
      for (std::size_t number = 0;
           const RowSet& shard : pool_shards(materials.corpus, source.domain))
        shards.push_back(add_shard(shard, number++));
    }
    return shards;
  }

  std::vector<Planned<DropoutPasses>> add_passes(std::optional<DropoutPasses::Kept> kept) const {
    return over_pool([&, trained = model()](const RowSet& rows, std::size_t /*number*/) {
      const DropoutPasses passes{trained, rows.texts(), method_seed, kept, int8()};
      const std::size_t numbers = kept == DropoutPasses::Kept::probabilities
                                      ? passes.count() * materials.corpus.labels.size()
                                      : 3;
      return materials.add(graph, passes,
                           {fmt::format("score {} with dropout after: {}",
                                        materials.domain_name(rows), graph[trained.task].title),
                            static_cast<double>(passes.count()) * materials.flops(rows),
                            bytes_of_vectors(rows, numbers)});
    });
  }

  void add_model_outputs(const acquire::Needs& needs, EvidenceSources& sources) const {
    using enum DropoutPasses::Kept;
    const auto of_shard = [&](const RowSet& rows, std::size_t /*number*/) { return predict(rows); };
    if (needs.uncertainty) sources.uncertainty = over_pool(of_shard);
    if (needs.probabilities) sources.probabilities = over_pool(of_shard);
    if (needs.probabilities && needs.labelled)
      sources.labelled_probabilities = predict(target.labelled);
    if (needs.sampled_disagreement) sources.sampled_disagreement = add_passes(disagreement);
    if (needs.sampled_probabilities) sources.sampled_probabilities = add_passes(probabilities);
    if (needs.disagreement) sources.disagreement = add_passes(std::nullopt);
    if (needs.embedding != Embedding::none) add_vectors(needs, sources);
    if (!needs.half_b_errors) return;
    const auto half_model = add_model(graph, materials, target.half_a, seed);
    sources.errors = {target.half_b, add_predictions(graph, materials, half_model, target.half_b)};
  }

  void add_probe_outputs(const acquire::Needs& needs, EvidenceSources& sources) const {
    add_vectors({.embedding = Embedding::whole, .probe = true}, sources);
    if (!needs.half_b_errors) return;
    sources.probe_errors =
        ProbePlanner(graph, materials, target, Embedding::whole, seed).score(target.rounds.size());
  }

  std::string group_of(Embedding kind) const {
    if (!acquire::is_sentence_embedding(kind))
      return fmt::format("{}_embeddings/{}/{}", kind == Embedding::task ? "task" : "model",
                         escape_name(target.name), seed);
    if (kind == Embedding::question) return "question_embeddings";
    return kind == Embedding::passage ? "passage_embeddings" : "embeddings";
  }

  void add_vectors(const acquire::Needs& needs, EvidenceSources& sources) const {
    const auto embed = [&](const RowSet& rows, std::string_view part) {
      auto planned = add_embeddings(graph, materials, needs.embedding, target, seed, rows);
      links[fmt::format("{}/{}/{}", group_of(needs.embedding),
                        escape_name(materials.domain_name(rows)), part)] = planned.task;
      return planned;
    };
    sources.pool_embeddings = over_pool([&](const RowSet& shard, std::size_t number) {
      return embed(shard, fmt::format("pool_{:04}", number));
    });
    sources.target_embeddings = embed(target.train, "train");
    if (!needs.probe) {
      if (needs.labelled) sources.labelled_embeddings = {embed(target.labelled, "labelled")};
      return;
    }
    const ProbePlanner probes(graph, materials, target, needs.embedding, seed);
    for (const EmbeddedRows& part : probes.labelled())
      sources.labelled_embeddings.push_back(part.embedded);
    if (probes.can_fit(target.rounds.size())) sources.probe = probes.fit(target.rounds.size());
    if (target.spare.size() == 0) return;
    const RowSet shard = pool_shards(materials.corpus, target.spare.domain).front();
    sources.spare = {target.spare.texts(), embed(shard, "pool_0000")};
  }

  EvidenceSources::Children add_children() const {
    EvidenceSources::Children all{{target.dev, materials.study.metric},
                                  add_predictions(graph, materials, model(), target.dev)};
    for (const RowSet& source : target.sources) {
      if (source.size() > 0)
        all.children.push_back(add_child(graph, materials, model(), target, source));
    }
    return all;
  }
};

Rank by_method(const RankingPlanner& planner, const acquire::Method& method) {
  Rank::ByMethod how{method.name, method.version, EvidencePlanner{planner}.plan(method.needs)};
  if (acquire::was_added(method))
    how.added = {method.first, planner.target.half_b.size(), planner.target.dev.size()};
  return {how};
}

Rank matching_inputs(const RankingPlanner& planner, const Planned<Rank>& inner) {
  const Materials& materials = planner.materials;
  const config::Order& settings = materials.study.order;
  MatchInputs how{.binned_by = settings.bins,
                  .most_share = settings.bin_share,
                  .all = visible_rows(materials, planner.target).texts(),
                  .source_domains = materials.study.sources,
                  .inner = inner};
  for (const RowRef& row : planner.target.labelled.refs())
    how.labelled_domains.push_back(row.domain);
  if (settings.bins == "clusters") {
    // Those of the target at its start, so that all rounds share them.
    const Texts rows = visible_rows(materials, materials.targets.front()).texts();
    how.clusters = materials.add(
        planner.graph, Cluster{rows, planner.method_seed},
        {"cluster the pool", cost_of_mapping(std::min(rows.size(), Cluster::most_rows))});
  }
  return {how};
}

Rank matching_labels(const RankingPlanner& planner, const config::Wrapper& variant,
                     const Planned<Rank>& inner) {
  const Target& target = planner.target;
  const data::Corpus& corpus = planner.materials.corpus;
  MatchLabels how{.variant = variant,
                  .reference = variant.sees_test_labels()
                                   ? target.test
                                   : target.train.with(corpus, target.model_selection.refs()),
                  .labelled = target.labelled,
                  .pool = target.labelled_pool(),
                  .classes = corpus.labels.size(),
                  .inner = inner};
  for (const RowSet& source : target.sources) {
    if (!variant.sees_pool_labels())
      how.predicted.push_back(EvidencePlanner{planner}.predict(source));
  }
  return {how};
}

Rank plan_rank(const RankingPlanner& planner, const config::MethodExpression& method) {
  if (method.is_imported) {
    const ImportedRanking& file = planner.materials.imported_ranking(method.name);
    return {Rank::Imported{planner.target.pool(), file.scores(planner.target, planner.seed),
                           planner.method_seed}};
  }
  if (method.parts.empty()) return by_method(planner, acquire::method_named(method.name));
  std::vector<Planned<Rank>> parts;
  parts.reserve(method.parts.size());
  for (const config::MethodExpression& part : method.parts) parts.push_back(planner.add(part));
  if (!method.wrapper) return {Rank::Combined{method.sign, planner.method_seed, parts}};
  return method.wrapper->matches_labels() ? matching_labels(planner, *method.wrapper, parts.front())
                                          : matching_inputs(planner, parts.front());
}

}  // namespace

Planned<Rank> RankingPlanner::add(const config::MethodExpression& method) const {
  Planned<Rank> planned =
      materials.add(graph, plan_rank(*this, method),
                    {fmt::format("{}: rank by {}, seed {}", target.name, method.name, seed),
                     flops_per_ranked_row * static_cast<double>(target.pool_size()),
                     bytes_per_ranked_row * static_cast<double>(target.pool_size())});
  links[fmt::format("rankings/{}/{}/{}", escape_name(target.name), escape_name(method.name),
                    seed)] = planned.task;
  return planned;
}

RowSet visible_rows(const Materials& materials, const Target& target) {
  std::vector<RowRef> others = target.model_selection.refs();
  std::ranges::copy(target.pool_refs(), std::back_inserter(others));
  return target.labelled.with(materials.corpus, others);
}

void link_results(const ResultLinks& links, const sweep::TaskGraph& graph,
                  const store::Store& store, store::Record& details) {
  for (const auto& [name, task] : links) {
    const fs::path file = store.path_of(graph.name_of(task));
    if (fs::exists(file))
      details[name] = store::Link{file.parent_path().filename() / file.filename()};
  }
}

}  // namespace domsweep::jobs
