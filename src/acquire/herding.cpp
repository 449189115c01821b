// Uncertainty herding, after Bae et al., aimed at the target and at its rare classes.
//
// A text is covered as far as it resembles its nearest labelled row. Each pick is the row that adds
// the most coverage, summed over the texts that matter. A near-duplicate adds next to none.

#include <algorithm>
#include <cmath>
#include <numeric>
#include <queue>
#include <set>

#include "domsweep/core/random.hpp"
#include "domsweep/nn/vectors.hpp"
#include "likeness.hpp"
#include "pick_progress.hpp"
#include "rare_classes.hpp"

namespace domsweep::acquire {
namespace {

constexpr float kernel_sharpness = 2;
constexpr double rarity_power = 0.75;

/// Added to each class's count, so that a class predicted once does not take all the weight.
constexpr double prior_rows = 5;

/// The pool, weighted by density ratio, counts as this many of the target's own unlabelled rows.
constexpr double pool_worth_in_spare_rows = 200;

// Picks are made in stages, each on fresh samples. That bounds the memory, and keeps a large budget
// from using up the texts to cover.
constexpr std::size_t picks_a_stage = 500;
constexpr std::size_t most_covered = 2000;
constexpr std::size_t most_candidates = 12'000;

/// At most one pick in so many goes to the rare classes of a large pool.
constexpr std::size_t picks_for_each_rare_one = 5;

struct Weighted {
  std::vector<std::size_t> rows;
  std::vector<float> weights;
};

/// Priority sampling: heavy rows are sure to be in, and sums over the sample are unbiased.
Weighted sample_by_weight(std::span<const double> weights, std::size_t count, Random& random) {
  std::vector<std::pair<double, std::size_t>> priorities;
  for (std::size_t row = 0; row < weights.size(); ++row) {
    if (weights[row] > 0) priorities.emplace_back(weights[row] / random.uniform(), row);
  }
  std::ranges::sort(priorities, std::greater());
  const double threshold = priorities.size() > count ? priorities[count].first : 0;
  Weighted sample;
  for (const auto& [priority, row] :
       std::span(priorities).first(std::min(count, priorities.size()))) {
    sample.rows.push_back(row);
    sample.weights.push_back(static_cast<float>(std::max(weights[row], threshold)));
  }
  return sample;
}

/// How much of the target each of the pool's rows, and then each spare row, stands for.
std::vector<double> shares_of_target(const Evidence& evidence) {
  Rows own = evidence.target_embeddings;
  own.insert(own.end(), evidence.spare_embeddings.begin(), evidence.spare_embeddings.end());
  std::vector<double> shares = density_ratios(evidence.pool_embeddings, own, evidence.seed);
  const double spare_share = static_cast<double>(shares.size()) / pool_worth_in_spare_rows;
  shares.insert(shares.end(), evidence.spare_embeddings.size(), spare_share);
  const double scale =
      static_cast<double>(shares.size()) / std::accumulate(shares.begin(), shares.end(), 0.0);
  for (double& share : shares) share *= scale;
  return shares;
}

/// A text matters more if the probe is torn between two classes, and if they are rare ones.
void weigh_by_doubt_and_rarity(std::span<double> weights, const Matrix& probabilities) {
  if (probabilities.columns < 2) return;
  std::vector<double> rarities(probabilities.columns, prior_rows);
  for (std::size_t row = 0; row < weights.size(); ++row) {
    const auto own = probabilities.row(row);
    rarities[std::ranges::max_element(own) - own.begin()] += weights[row];
  }
  for (double& count : rarities) count = std::pow(count, -rarity_power);
  for (std::size_t row = 0; row < weights.size(); ++row) {
    const auto own = probabilities.row(row);
    std::array<float, 2> likeliest{};
    std::ranges::partial_sort_copy(own, likeliest, std::greater());
    weights[row] *= std::max(likeliest[1] / likeliest[0], 1e-6F) *
                    std::inner_product(own.begin(), own.end(), rarities.begin(), 0.0);
  }
}

class Herd {
 public:
  explicit Herd(const Evidence& evidence)
      : texts_(evidence.pool_embeddings),
        labelled_(evidence.labelled_embeddings),
        weights_(shares_of_target(evidence)),
        centre_(texts_.front().size()),
        random_("herding", evidence.seed),
        progress_(evidence.budget) {
    texts_.insert(texts_.end(), evidence.spare_embeddings.begin(), evidence.spare_embeddings.end());
    for (std::size_t row = 0; row < texts_.size(); ++row) {
      const double share = weights_[row] / static_cast<double>(texts_.size());
      for (std::size_t i = 0; i < centre_.size(); ++i) centre_[i] += share * texts_[row][i];
    }
    weigh_by_doubt_and_rarity(weights_, evidence.probe_probabilities);
    on_offer_.assign(weights_.begin(), weights_.begin() + std::ssize(evidence.pool_embeddings));
    // They may be picked, but they are no sample of the texts to cover.
    for (const std::size_t row : evidence.shortlisted) weights_[row] = 0;
  }

  void pick(std::size_t count) {
    const Weighted covered = sample_by_weight(weights_, most_covered, random_);
    const auto candidates = sample_by_weight(on_offer_, most_candidates, random_).rows;
    const Matrix texts = directions(at(covered.rows));
    const Matrix offers = resemblances(at(candidates), texts);
    std::vector<float> coverage = coverage_of(texts);

    std::vector<float> added(coverage.size());
    const auto gain = [&](std::size_t candidate) {
      std::ranges::transform(offers.row(candidate), coverage, added.begin(),
                             [](float offer, float had) { return std::max(offer - had, 0.0F); });
      return nn::dot(added, covered.weights);
    };
    // A gain only ever falls, so an outdated one is a bound.
    std::priority_queue<std::pair<float, std::size_t>> bounds;
    for (std::size_t i = 0; i < candidates.size(); ++i) bounds.emplace(gain(i), i);
    while (count > 0 && !bounds.empty()) {
      const auto [bound, candidate] = bounds.top();
      bounds.pop();
      if (const float now = gain(candidate); now < bound) {
        bounds.emplace(now, candidate);
        continue;
      }
      cover(coverage, offers.row(candidate));
      take(candidates[candidate]);
      --count;
    }
  }

  /// A rare class has too few texts to add much coverage, yet needs labels as much as any. The
  /// class with the fewest labels gets the row most likely to be of it and least like the labelled
  /// ones.
  void pick_rare(std::vector<RareClass> classes, std::size_t count) {
    std::vector<Matrix> texts;
    std::vector<std::vector<float>> coverages;
    std::set<std::pair<std::size_t, std::size_t>> turns;  // Labels, and the class's place.
    for (const RareClass& own : classes) {
      turns.emplace(own.labels, texts.size());
      coverages.push_back(coverage_of(texts.emplace_back(directions(at(own.rows)))));
    }
    while (count > 0 && !turns.empty()) {
      const auto [labels, place] = turns.extract(turns.begin()).value();
      RareClass& own = classes[place];
      std::vector<float> worth(own.rows.size());
      std::ranges::transform(own.probabilities, coverages[place], worth.begin(),
                             [](float likely, float covered) { return likely * (1 - covered); });
      const std::size_t best = std::ranges::max_element(worth) - worth.begin();
      if (worth[best] <= 0) continue;
      own.probabilities[best] = 0;
      take(own.rows[best]);
      cover(coverages[place], resemblances(Rows{labelled_.back()}, texts[place]).row(0));
      turns.emplace(labels + 1, place);
      --count;
    }
  }

  std::vector<std::size_t> picks;

 private:
  void take(std::size_t row) {
    progress_.count_pick();
    picks.push_back(row);
    labelled_.push_back(texts_[row]);
    on_offer_[row] = 0;
  }

  static void cover(std::span<float> coverage, std::span<const float> offer) {
    std::ranges::transform(coverage, offer, coverage.begin(), std::ranges::max);
  }

  std::vector<float> coverage_of(const Matrix& texts) const {
    std::vector<float> coverage(texts.rows());
    for (std::size_t first = 0; first < labelled_.size(); first += most_covered) {
      const auto some =
          std::span(labelled_).subspan(first, std::min(most_covered, labelled_.size() - first));
      const Matrix block = resemblances(some, texts);
      for (const auto offer : block.row_views()) cover(coverage, offer);
    }
    return coverage;
  }

  Rows at(std::span<const std::size_t> rows) const {
    Rows found;
    for (const std::size_t row : rows) found.push_back(texts_[row]);
    return found;
  }

  /// Unit vectors from the target's centre, since some encoders put all texts within a narrow cone.
  Matrix directions(nn::Vectors vectors) const {
    Matrix all;
    std::vector<float> row(centre_.size());
    for (const auto vector : vectors) {
      for (std::size_t i = 0; i < row.size(); ++i)
        row[i] = static_cast<float>(vector[i] - centre_[i]);
      const float length = std::max(std::sqrt(nn::dot(row, row)), 1e-12F);
      for (float& value : row) value /= length;
      all.append(row);
    }
    return all;
  }

  Matrix resemblances(nn::Vectors vectors, const Matrix& texts) const {
    Matrix all = nn::products(directions(vectors), texts);
    for (float& cosine : all.values) cosine = std::exp(kernel_sharpness * (cosine - 1));
    return all;
  }

  Rows texts_;  ///< The pool, then the spare rows.
  Rows labelled_;
  std::vector<double> weights_;
  std::vector<double> on_offer_;  ///< The pool's weights, but 0 once picked.
  std::vector<double> centre_;
  Random random_;
  PickProgress progress_;
};

/// The `rare` picks are made first, but spread among the others: a user may label only the top
/// rows.
std::size_t turn_of(std::size_t pick, std::size_t rare) {
  if (pick < rare) return (pick + 1) * picks_for_each_rare_one;
  const std::size_t others = pick - rare;
  return 1 + others + std::min(rare, others / (picks_for_each_rare_one - 1));
}

}  // namespace

Scores turn_in_herding(const Evidence& evidence) {
  const std::size_t budget = std::min(evidence.budget, evidence.pool_size());
  Scores turns{std::vector(evidence.pool_size(), static_cast<float>(budget + 1))};
  Herd herd(evidence);
  herd.pick_rare(find_rare_classes(evidence), budget / picks_for_each_rare_one);
  const std::size_t rare = herd.picks.size();
  for (std::size_t picked = rare; picked < budget; picked += picks_a_stage)
    herd.pick(std::min(picks_a_stage, budget - picked));
  for (std::size_t i = 0; i < herd.picks.size(); ++i)
    turns.main[herd.picks[i]] = static_cast<float>(turn_of(i, rare));
  return turns;
}

}  // namespace domsweep::acquire
