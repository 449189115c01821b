#include <algorithm>
#include <numeric>
#include <ranges>

#include "domsweep/acquire/method.hpp"
#include "domsweep/core/method_name.hpp"

namespace domsweep::acquire {

using Scorer = Scores(const Evidence&);
Scorer confidence, entropy, energy, margin, disagreement;
Scorer sampled_votes, mutual_information, log_confidence_of_all;
Scorer joint_information;
Scorer likeness_to_target, likeness_to_errors;
Scorer similarity_to_target;
Scorer source_score, turn_by_child_score, turn_by_share;
Scorer turn_in_core_set, turn_in_badge, turn_in_herding;
Scorer contrast_with_neighbours;
Scorer importance;

namespace {

using enum First;
using enum Embedding;

/// Leaves the whole order to the shuffle that breaks ties.
Scores all_equal(const Evidence& evidence) { return {std::vector<float>(evidence.pool_size())}; }

Scores length(const Evidence& evidence) {
  return {{evidence.pool_lengths.begin(), evidence.pool_lengths.end()}};
}

// clang-format off
std::vector<Method> further_methods() {
  const std::vector<std::string> with_classes{"classification", "image"};
  return {
    {"herding",  "diverse",        turn_in_herding,  lowest, {.embedding = whole, .labelled = true, .probe = true, .budget = true}, {}, 2},
    {"margin",   "most uncertain", margin,           lowest, {.uncertainty = true}},
    {"core-set", "diverse",        turn_in_core_set, lowest, {.embedding = model, .labelled = true, .budget = true}},
    {"badge",    "diverse",        turn_in_badge,    lowest, {.uncertainty = true, .probabilities = true, .embedding = model, .budget = true}},
    {"cal",      "most uncertain", contrast_with_neighbours, highest, {.probabilities = true, .embedding = model, .labelled = true}, with_classes},
    {"dsir",     "similarity",     importance,       highest, {.texts = true}},
    {"even",     "allocation",     turn_by_share,    lowest, {.shares = Shares::even}},
    {"shares",   "allocation",     turn_by_share,    lowest, {.shares = Shares::given}},
    {"search",   "allocation",     turn_by_share,    lowest, {.shares = Shares::searched}},

    {"max-entropy",         "most uncertain", entropy,              highest, {.uncertainty = true}},
    {"bald-vr",             "most uncertain", sampled_votes,        highest, {.sampled_disagreement = true}, with_classes},
    {"bald-mi",             "most uncertain", mutual_information,   highest, {.sampled_disagreement = true}, with_classes},
    {"batchbald",           "diverse",        joint_information,    lowest,  {.sampled_probabilities = true, .budget = true}, with_classes},
    {"min-confidence",      "most uncertain", log_confidence_of_all, lowest, {.uncertainty = true, .lengths = true}, {"tagging"}},
    {"norm-min-confidence", "most uncertain", confidence,           lowest,  {.uncertainty = true}, {"tagging"}},
    {"longest",             "length",         length,               highest, {.lengths = true}},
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
    {"knn",         "similarity",      similarity_to_target, highest, {.embedding = whole}, {"classification", "tagging", "multilabel"}},
    {"knn-q",       "similarity",      similarity_to_target, highest, {.embedding = question}, {"qa"}},
    {"knn-c",       "similarity",      similarity_to_target, highest, {.embedding = passage}, {"qa"}},
    {"knn-qc",      "similarity",      similarity_to_target, highest, {.embedding = whole}, {"qa"}},
    {"knn-task",    "similarity",      similarity_to_target, highest, {.embedding = task}},
    {"rca",         "reverse accuracy", source_score,        highest, {.child_scores = true}},
    {"rca-smooth",  "reverse accuracy", turn_by_child_score, lowest,  {.child_scores = true}},
  };
  return table;
}
// clang-format on

namespace {

std::vector<Method>& all_methods() {
  static std::vector<Method> table = [] {
    std::vector<Method> all = paper_methods();
    std::ranges::move(further_methods(), std::back_inserter(all));
    return all;
  }();
  return table;
}

}  // namespace

const std::vector<Method>& methods() { return all_methods(); }

void add_method(Method method) {
  const std::string& name = method.name;
  if (!is_free_method_name(name, methods() | std::views::transform(&Method::name)))
    throw InputError(
        "a method cannot be named \"{}\": it needs a name of its own, of letters, digits, - and _",
        name);
  all_methods().push_back(std::move(method));
}

bool was_added(const Method& method) {
  static const std::size_t built_in = paper_methods().size() + further_methods().size();
  return std::ranges::count(std::span(methods()).first(built_in), method.name, &Method::name) == 0;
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
