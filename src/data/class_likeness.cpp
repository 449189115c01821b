#include "class_likeness.hpp"

#include <algorithm>
#include <cmath>

#include "domsweep/text/hashed_embedding.hpp"

namespace domsweep::data {
namespace {

/// From the start of the text only, about as much as an encoder reads.
std::vector<std::uint64_t> distinct_terms(const Row& row) {
  constexpr std::size_t most_bytes = 1000;
  std::vector<std::uint64_t> hashes;
  for (const std::string_view text : {std::string_view(row.text), row.other_text()})
    std::ranges::copy(text::hash_ngrams(text.substr(0, most_bytes)), std::back_inserter(hashes));
  std::ranges::sort(hashes);
  hashes.erase(std::ranges::unique(hashes).begin(), hashes.end());
  return hashes;
}

}  // namespace

ClassLikeness::ClassLikeness(std::span<const Rows> classes, const Rows& sample)
    : classes_(classes.size()), unseen_{.rarity = std::log1p(static_cast<float>(sample.size()))} {
  for (const Row* row : sample) {
    for (const std::uint64_t hash : distinct_terms(*row)) ++terms_[hash].rows;
  }
  for (auto& [hash, own] : terms_) own.rarity = unseen_.rarity - std::log1p(own.rows);
  for (std::size_t number = 0; number < classes.size(); ++number) {
    for (const Row* row : classes[number]) {
      const std::vector<std::uint64_t> hashes = distinct_terms(*row);
      const float scale = 1 / length(hashes);
      for (const std::uint64_t hash : hashes) {
        Term& own = terms_.try_emplace(hash, unseen_).first->second;
        if (own.means.empty() || own.means.back().first != number)
          own.means.emplace_back(number, 0);
        own.means.back().second += scale * own.rarity;
      }
    }
  }
}

const ClassLikeness::Term& ClassLikeness::term(std::uint64_t hash) const {
  const auto found = terms_.find(hash);
  return found == terms_.end() ? unseen_ : found->second;
}

float ClassLikeness::length(std::span<const std::uint64_t> hashes) const {
  float squares = 1e-12F;
  for (const std::uint64_t hash : hashes) {
    const float rarity = term(hash).rarity;
    squares += rarity * rarity;
  }
  return std::sqrt(squares);
}

std::vector<float> ClassLikeness::of(const Row& row) const {
  const std::vector<std::uint64_t> hashes = distinct_terms(row);
  const float scale = 1 / length(hashes);
  std::vector<float> likenesses(classes_);
  for (const std::uint64_t hash : hashes) {
    const Term& own = term(hash);
    for (const auto& [number, mean] : own.means) likenesses[number] += scale * own.rarity * mean;
  }
  return likenesses;
}

}  // namespace domsweep::data
