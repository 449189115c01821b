#include <algorithm>
#include <numeric>

#include "domsweep/acquire/method.hpp"

namespace domsweep::acquire {

using Scorer = Scores(const Evidence&);
Scorer confidence, entropy, energy, margin, disagreement;
Scorer likeness_to_target, likeness_to_errors;
Scorer similarity_to_target;
Scorer source_score, turn_by_child_score, turn_by_share;
Scorer turn_in_core_set, turn_in_badge;
Scorer contrast_with_neighbours;
Scorer importance;

namespace {

using enum First;
using enum Embedding;

/// Leaves the whole order to the shuffle that breaks ties.
Scores all_equal(const Evidence& evidence) { return {std::vector<float>(evidence.pool_size())}; }

// clang-format off
std::vector<Method> further_methods() {
  return {
    {"margin",   "most uncertain", margin,           lowest, {.uncertainty = true}},
    {"core-set", "diverse",        turn_in_core_set, lowest, {.embedding = model, .labelled = true, .budget = true}},
    {"badge",    "diverse",        turn_in_badge,    lowest, {.uncertainty = true, .probabilities = true, .embedding = model, .budget = true}},
    {"cal",      "most uncertain", contrast_with_neighbours, highest, {.probabilities = true, .embedding = model, .labelled = true}, "classification"},
    {"dsir",     "similarity",     importance,       highest, {.texts = true}},
    {"even",     "allocation",     turn_by_share,    lowest, {.shares = Shares::even}},
    {"shares",   "allocation",     turn_by_share,    lowest, {.shares = Shares::given}},
    {"search",   "allocation",     turn_by_share,    lowest, {.shares = Shares::searched}},
  };
}

}  // namespace

const std::vector<Method>& paper_methods() {
  static const std::vector<Method> table{
    {random_method, "random",          all_equal,            highest, {}},
    {"conf-asc",    "most uncertain",  confidence,           lowest,  {.uncertainty = true}},
    {"conf-desc",   "least uncertain", confidence,           highest, {.uncertainty = true}},
    {"entr-asc",    "least uncertain", entropy,              lowest,  {.uncertainty = true}},
    {"entr-desc",   "most uncertain",  entropy,              highest, {.uncertainty = true}},
    {"eng-asc",     "least uncertain", energy,               lowest,  {.uncertainty = true}},
    {"eng-desc",    "most uncertain",  energy,               highest, {.uncertainty = true}},
    {"bald-asc",    "least uncertain", disagreement,         lowest,  {.disagreement = true}},
    {"bald-desc",   "most uncertain",  disagreement,         highest, {.disagreement = true}},
    {"dal-t",       "discriminative",  likeness_to_target,   highest, {.embedding = whole}},
    {"dal-t-task",  "discriminative",  likeness_to_target,   highest, {.embedding = task}},
    {"dal-e",       "discriminative",  likeness_to_errors,   highest, {.embedding = whole, .half_b_errors = true}},
    {"dal-e-task",  "discriminative",  likeness_to_errors,   highest, {.embedding = task, .half_b_errors = true}},
    {"knn",         "similarity",      similarity_to_target, highest, {.embedding = whole}, "classification"},
    {"knn-q",       "similarity",      similarity_to_target, highest, {.embedding = question}, "qa"},
    {"knn-c",       "similarity",      similarity_to_target, highest, {.embedding = passage}, "qa"},
    {"knn-qc",      "similarity",      similarity_to_target, highest, {.embedding = whole}, "qa"},
    {"knn-task",    "similarity",      similarity_to_target, highest, {.embedding = task}},
    {"rca",         "reverse accuracy", source_score,        highest, {.child_scores = true}},
    {"rca-smooth",  "reverse accuracy", turn_by_child_score, lowest,  {.child_scores = true}},
  };
  return table;
}
// clang-format on

const std::vector<Method>& methods() {
  static const std::vector<Method> table = [] {
    std::vector<Method> all = paper_methods();
    std::ranges::move(further_methods(), std::back_inserter(all));
    return all;
  }();
  return table;
}

const Method& method_named(std::string_view name) {
  const auto found = std::ranges::find(methods(), name, &Method::name);
  if (found == methods().end()) throw Error("no method is named {}", name);
  return *found;
}

std::size_t Evidence::pool_size() const {
  return std::reduce(source_sizes.begin(), source_sizes.end());
}

}  // namespace domsweep::acquire
