#include <cmath>

#include "domsweep/acquire/method.hpp"
#include "domsweep/core/random.hpp"
#include "domsweep/core/stop.hpp"
#include "domsweep/text/hashed_embedding.hpp"

namespace domsweep::acquire {
namespace {

constexpr std::size_t buckets = 10'000;

struct Counts {
  explicit Counts(std::span<const std::string> texts) {
    for (const std::string& text : texts) {
      throw_if_stop_requested();
      for (const std::uint64_t hash : text::hash_ngrams(text)) {
        ++by_bucket[hash % buckets];
        ++total;
      }
    }
  }

  std::vector<double> by_bucket = std::vector<double>(buckets);
  double total = 0;
};

}  // namespace

/// DSIR: the log of how much likelier its words and word pairs are in the target than in the pool,
/// plus Gumbel noise, which makes every prefix a sample in proportion to that ratio.
Scores importance(const Evidence& evidence) {
  const Counts pool(evidence.pool_texts);
  const Counts target(evidence.target_texts);
  std::vector<double> log_ratios(buckets);
  for (std::size_t bucket = 0; bucket < buckets; ++bucket) {
    // A small target leaves most buckets empty. It gets one more count a bucket, spread as the
    // pool's are.
    const double in_pool = pool.by_bucket[bucket] / pool.total;
    const double in_target =
        (target.by_bucket[bucket] + (buckets * in_pool)) / (target.total + buckets);
    log_ratios[bucket] = std::log(in_target / in_pool);
  }

  // Each text counts as one of the mean length, or the shortest would always come first.
  const double mean_length = pool.total / static_cast<double>(evidence.pool_size());
  Random random("importance", evidence.seed);
  Scores scores;
  for (const std::string& text : evidence.pool_texts) {
    const std::vector<std::uint64_t> hashes = text::hash_ngrams(text);
    double score = -std::log(-std::log(random.uniform()));
    for (const std::uint64_t hash : hashes)
      score += log_ratios[hash % buckets] * mean_length / static_cast<double>(hashes.size());
    scores.main.push_back(static_cast<float>(score));
  }
  return scores;
}

}  // namespace domsweep::acquire
