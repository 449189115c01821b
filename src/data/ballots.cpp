#include "ballots.hpp"

#include <algorithm>
#include <array>

namespace domsweep::data {
namespace {

Digest label_digest(const Row& row) {
  return digest_of(row.label, row.answer.begin, row.answer.end);
}

/// By label: {ground-truth votes, all votes}, so that ground truth compares first.
using Support = std::map<Digest, std::array<std::size_t, 2>>;

std::optional<Digest> winner_among(const Support& support) {
  const auto best = std::ranges::max_element(support, {}, &Support::value_type::second);
  const auto equals = std::ranges::count(support, best->second, &Support::value_type::second);
  return equals == 1 ? std::optional(best->first) : std::nullopt;
}

}  // namespace

bool have_same_label(const Row& one, const Row& other) {
  return label_digest(one) == label_digest(other);
}

Ballots::Outcome Ballots::count() && {
  std::map<Digest, Support> by_text;
  for (const auto& [row, vote] : ballots_) {
    auto& [ground_truths, all] = by_text[row.identity()][label_digest(row)];
    ground_truths += vote == Vote::ground_truth ? 1 : 0;
    ++all;
  }
  Outcome outcome;
  for (auto& [row, vote] : ballots_) {
    const std::optional<Digest> winner = winner_among(by_text.at(row.identity()));
    std::vector<Row>& losers = winner ? outcome.outvoted : outcome.tied;
    (winner == label_digest(row) ? outcome.kept : losers).push_back(std::move(row));
  }
  return outcome;
}

}  // namespace domsweep::data
