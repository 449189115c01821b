#include "selection.hpp"

#include <algorithm>

#include "domain_reader.hpp"
#include "domsweep/data/earlier_target.hpp"
#include "domsweep/data/labels.hpp"
#include "domsweep/data/splits.hpp"
#include "joining.hpp"
#include "new_classes.hpp"
#include "no_labels.hpp"
#include "returned_files.hpp"
#include "shortlist.hpp"

namespace domsweep::data {
namespace {

/// The config's split sizes if the target is large enough, so that a study's test rows stay unseen.
config::Split sizes_for_target(const config::Study& study, std::size_t rows) {
  config::Split sizes = study.split;
  sizes.pool = 0;
  if (sizes.target_train <= rows && sizes.target_train + sizes.dev + sizes.test <= rows)
    return sizes;
  const auto dev = static_cast<std::size_t>(study.select.holdout * static_cast<double>(rows));
  return {.target_train = config::all_the_rest, .dev = dev, .test = 0, .pool = 0};
}

/// The target's own unlabelled rows come first.
void drop_repeats_from_pools(Corpus& corpus) {
  std::unordered_set<Digest> seen;
  const auto drop_from = [&](Domain& domain) {
    domain.tally.offered_already = std::erase_if(domain.pool, [&](RowIndex row) {
      return !seen.insert(domain.rows[row].identity()).second;
    });
  };
  if (corpus.unlabelled) drop_from(corpus.domains[*corpus.unlabelled]);
  for (std::size_t index = 0; index < corpus.domains.size(); ++index) {
    if (index != corpus.unlabelled) drop_from(corpus.domains[index]);
  }
}

Domain as_source(Domain domain, const config::Study& study) {
  order_and_split(domain, {.target_train = 0, .dev = 0, .test = 0, .pool = study.split.pool});
  return domain;
}

Domain read_own_rows(const config::Domain& settings, const config::Study& study) {
  try {
    return read_domain(settings, study);
  } catch (const NoLabels& error) {
    throw InputError(
        "{}. If you have no labels yet, give it to select as --source, with no --target",
        error.what());
  }
}

/// Reads the target, and joins to it the labels that came back.
Domain read_target(const config::Study& study, Corpus& corpus) {
  const config::Domain& settings = study.domains[study.select.target];
  const bool is_given = !settings.paths.empty();
  Domain target = is_given ? read_own_rows(settings, study)
                           : Domain{.name = settings.name, .as_target = TargetSplits()};
  if (is_given) require_same_target(study.select, target);
  if (is_given || !study.labels.empty()) corpus.labels = settle_labels({&target, 1}, study);
  corpus.spellings = settings.of_tags()
                         ? corpus.labels
                         : spell_labels(corpus.labels, target, settings, study.labels);

  SelectedTexts texts(study);
  Domain returned = read_returned(study, corpus.labels, texts);
  add_new_classes(returned, study, corpus);
  const std::vector<Row> own_rows = returned.rows.empty() ? std::vector<Row>() : target.rows;
  if (is_given) order_and_split(target, sizes_for_target(study, target.rows.size()));
  join_target(returned, texts, own_rows, target);
  corpus.returned = returned.tally;
  return target;
}

}  // namespace

Corpus load_for_selection(const config::Study& study) {
  Corpus corpus;
  corpus.domains.resize(study.domains.size());
  const config::Domain& target = study.domains[study.select.target];
  corpus.domains[study.select.target] = read_target(study, corpus);
  for (std::size_t index = 0; index < study.domains.size(); ++index) {
    if (index == study.select.target) continue;
    Domain source = read_domain(study.domains[index], study);
    if (target.paths.empty() && index == 0) require_same_target(study.select, source);
    corpus.domains[index] = as_source(std::move(source), study);
  }
  if (corpus.domains[study.select.target].tally.no_label > 0 && !target.of_questions()) {
    corpus.unlabelled = corpus.domains.size();
    corpus.domains.push_back(as_source(read_unlabelled(target, study), study));
  }
  if (study.select.shortlist > 0 && !target.of_questions() && !target.of_tags())
    add_shortlist(study, corpus);
  drop_repeats_from_pools(corpus);
  return corpus;
}

}  // namespace domsweep::data
