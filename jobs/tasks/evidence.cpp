#include "jobs/tasks/evidence.hpp"

#include "jobs/inputs/shares.hpp"
#include "jobs/tasks/embedding.hpp"
#include "jobs/tasks/matching.hpp"
#include "jobs/tasks/scoring.hpp"
#include "jobs/tasks/training.hpp"

namespace domsweep::jobs {
namespace {

using acquire::Embedding;
using acquire::Evidence;
using store::escape_name;
using store::field;
using store::Integers;

std::string group_of(Embedding kind, const Target& target, std::size_t seed) {
  if (!acquire::is_sentence_embedding(kind))
    return fmt::format("{}_embeddings/{}/{}", kind == Embedding::task ? "task" : "model",
                       escape_name(target.name), seed);
  if (kind == Embedding::question) return "question_embeddings";
  return kind == Embedding::passage ? "passage_embeddings" : "embeddings";
}

}  // namespace

void link_exhibits(const Exhibits& exhibits, const sweep::TaskGraph& graph,
                   const store::Store& store, store::Record& details) {
  for (const auto& [name, task] : exhibits) {
    const fs::path file = store.path_of(graph.name_of(task));
    if (fs::exists(file))
      details[name] = store::Link{file.parent_path().filename() / file.filename()};
  }
}

EvidencePlan::EvidencePlan(sweep::TaskGraph& graph, const Materials& materials,
                           const Target& target, const RankingRequest& request, Exhibits& exhibits)
    : materials_(materials),
      target_(target),
      seed_(request.seed),
      method_seed_(request.method_seed()) {
  settings_.add(method_seed_);
  for (const Source& source : target.sources) settings_.add(source.rows.texts);

  const acquire::Needs& needs = acquire::method_named(request.method).needs;
  use_predictions(graph, needs);
  if (needs.embedding != Embedding::none) use_embeddings(graph, needs, exhibits);
  if (needs.half_b_errors) use_errors(graph);
  if (needs.child_scores) use_children(graph);
  if (needs.texts) use_texts();
  if (needs.lengths) {
    use({}, [&materials, &target](sweep::Inputs, Evidence& evidence) {
      for (const Source& source : target.sources)
        std::ranges::copy(lengths_of(materials.rows(source.rows)),
                          std::back_inserter(evidence.pool_lengths));
    });
  }
  if (needs.shares != acquire::Shares::none) {
    const std::vector<double> shares =
        shares_for(needs.shares, materials.study, materials.corpus, target);
    settings_.add(shares);
    use({}, [shares](sweep::Inputs, Evidence& evidence) { evidence.shares = shares; });
  }
  if (needs.budget) {
    settings_.add(request.budget);
    use({},
        [budget = request.budget](sweep::Inputs, Evidence& evidence) { evidence.budget = budget; });
  }
}

void EvidencePlan::use(std::vector<sweep::TaskId> tasks, const Collector& collector) {
  collectors_.emplace_back([collector, first = inputs_.size(), count = tasks.size()](
                               sweep::Inputs all, Evidence& evidence) {
    collector(all.subspan(first, count), evidence);
  });
  inputs_.insert(inputs_.end(), tasks.begin(), tasks.end());
}

void EvidencePlan::use_pool(Field field_of_evidence, const char* matrix,
                            const std::function<sweep::TaskId(RowSet, std::size_t)>& add_task) {
  for (const Source& source : target_.sources) {
    std::vector<sweep::TaskId> shards;
    for (RowSet& shard : pool_shards(materials_.corpus, source.rows.domain))
      shards.push_back(add_task(std::move(shard), shards.size()));
    use(std::move(shards),
        [&source, field_of_evidence, matrix](sweep::Inputs own, Evidence& evidence) {
          for (const std::size_t position : source.pool_positions) {
            (evidence.*field_of_evidence)
                .push_back(
                    field<Matrix>(*own[position / shard_rows], matrix).row(position % shard_rows));
          }
        });
  }
}

void EvidencePlan::use_rows(Field field_of_evidence, const char* matrix, sweep::TaskId task) {
  use({task}, [field_of_evidence, matrix](sweep::Inputs own, Evidence& evidence) {
    const auto& values = field<Matrix>(*own[0], matrix);
    for (std::size_t row = 0; row < values.rows(); ++row)
      (evidence.*field_of_evidence).push_back(values.row(row));
  });
}

void EvidencePlan::use_predictions(sweep::TaskGraph& graph, const acquire::Needs& needs) {
  const auto model = [&] { return add_model(graph, materials_, target_.labelled, seed_); };
  const auto read = [&](RowSet rows, std::size_t /*number*/ = 0) {
    return add_readings(graph, materials_, model(), std::move(rows));
  };
  if (needs.uncertainty) use_pool(&Evidence::uncertainty, "values", read);
  if (needs.probabilities) use_pool(&Evidence::probabilities, "probabilities", read);
  if (needs.probabilities && needs.labelled)
    use_rows(&Evidence::labelled_probabilities, "probabilities", read(target_.labelled));
  const auto use_samples = [&](Field field_of_evidence, Sampled kept) {
    use_pool(field_of_evidence, "values", [&](RowSet shard, std::size_t) {
      return add_samples(graph, materials_, model(), std::move(shard), method_seed_, kept);
    });
  };
  if (needs.sampled_disagreement)
    use_samples(&Evidence::sampled_disagreement, Sampled::disagreement);
  if (needs.sampled_probabilities)
    use_samples(&Evidence::sampled_probabilities, Sampled::probabilities);

  if (!needs.disagreement) return;
  use_pool(&Evidence::disagreement, "values", [&](RowSet shard, std::size_t) {
    return add_disagreement(graph, materials_, model(), std::move(shard), method_seed_);
  });
}

void EvidencePlan::use_texts() {
  settings_.add(target_.train.texts);
  use({}, [&materials = materials_, &target = target_](sweep::Inputs, Evidence& evidence) {
    const auto add = [&](const RowSet& set, std::vector<std::string>& texts) {
      for (const data::Row* row : materials.rows(set))
        texts.push_back(text_to_embed(*row, Embedding::whole));
    };
    add(target.train, evidence.target_texts);
    for (const Source& source : target.sources) add(source.rows, evidence.pool_texts);
  });
}

void EvidencePlan::use_embeddings(sweep::TaskGraph& graph, const acquire::Needs& needs,
                                  Exhibits& exhibits) {
  const Embedding kind = needs.embedding;
  const auto embed = [&](RowSet rows, std::string_view part) {
    sweep::TaskId& task = exhibits[fmt::format("{}/{}/{}", group_of(kind, target_, seed_),
                                               escape_name(materials_.domain_name(rows)), part)];
    return task = add_embeddings(graph, materials_, kind, target_, seed_, std::move(rows));
  };
  use_pool(&Evidence::pool_embeddings, "values", [&](RowSet shard, std::size_t number) {
    return embed(std::move(shard), fmt::format("pool_{:04}", number));
  });
  use_rows(&Evidence::target_embeddings, "values", embed(target_.train, "train"));
  if (needs.labelled)
    use_rows(&Evidence::labelled_embeddings, "values", embed(target_.labelled, "labelled"));
}

void EvidencePlan::use_errors(sweep::TaskGraph& graph) {
  settings_.add(target_.half_b.texts_and_labels);
  const sweep::TaskId half_model = add_model(graph, materials_, target_.half_a, seed_);
  use({add_readings(graph, materials_, half_model, target_.half_b)},
      [&materials = materials_, &target = target_](sweep::Inputs own, Evidence& evidence) {
        const Rows rows = materials.rows(target.half_b);
        const auto predictions =
            materials.problem->by_row(rows, field<Integers>(*own[0], "predictions"));
        for (std::size_t row = 0; row < rows.size(); ++row)
          evidence.half_b_errors.push_back(
              !materials.problem->is_right(*rows[row], predictions[row]));
      });
}

void EvidencePlan::use_children(sweep::TaskGraph& graph) {
  settings_.add(digest_of(target_.dev.texts_and_labels, materials_.study.metric));
  const auto dev_score = [&materials = materials_, &target = target_](sweep::Inputs own) {
    return materials.score(target.dev, field<Integers>(*own[0], "predictions"));
  };
  const sweep::TaskId teacher = add_model(graph, materials_, target_.labelled, seed_);
  use({add_readings(graph, materials_, teacher, target_.dev)},
      [dev_score](sweep::Inputs own, Evidence& evidence) { evidence.own_score = dev_score(own); });
  for (const Source& source : target_.sources) {
    if (source.rows.size() == 0) {
      use({}, [](sweep::Inputs, Evidence& evidence) { evidence.child_scores.push_back(0); });
    } else {
      use({add_child(graph, materials_, teacher, target_, source.rows, seed_)},
          [dev_score](sweep::Inputs own, Evidence& evidence) {
            evidence.child_scores.push_back(dev_score(own));
          });
    }
  }
}

Digest EvidencePlan::digest_for(const acquire::Method& method) const {
  const Digest digest = digest_of(method.name, method.version, settings_.digest());
  // The name of one of ours fixes its direction, and it reads these sizes only along with the rows.
  if (!acquire::was_added(method)) return digest;
  return digest_of(digest, static_cast<int>(method.first), target_.half_b.size(),
                   target_.dev.size());
}

Evidence EvidencePlan::collect(sweep::Inputs results) const {
  Evidence evidence{.seed = method_seed_,
                    .threads = materials_.threads,
                    .half_b_size = target_.half_b.size(),
                    .dev_size = target_.dev.size()};
  for (const Source& source : target_.sources) evidence.source_sizes.push_back(source.rows.size());
  for (const Collector& collector : collectors_) collector(results, evidence);
  return evidence;
}

}  // namespace domsweep::jobs
