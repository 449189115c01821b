#pragma once

#include <span>
#include <string>

/// The official MRQA and SQuAD scores of one answer.
namespace domsweep::stats {

/// In lower case, without ASCII punctuation or English articles, and with single spaces.
std::string normalize_answer(std::string_view answer);

/// From 0 to 1, each the maximum over the gold answers.
struct AnswerScore {
  double f1 = 0;
  double exact_match = 0;
};

AnswerScore score_answer(std::string_view answer, std::span<const std::string> golds);

}  // namespace domsweep::stats
