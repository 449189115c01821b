#include "domsweep/stats/answers.hpp"

#include <unicode/locid.h>
#include <unicode/uchar.h>
#include <unicode/unistr.h>

#include <algorithm>
#include <cctype>
#include <ranges>
#include <vector>

namespace domsweep::stats {
namespace {

// As Python sees them, which the official script is written in.
bool is_word_character(UChar32 c) { return (U_GET_GC_MASK(c) & (U_GC_L_MASK | U_GC_N_MASK)) != 0; }
bool is_space(UChar32 c) { return u_isUWhiteSpace(c) != 0 || (c >= 0x1C && c <= 0x1F); }

std::vector<std::string_view> sorted_words(std::string_view normalized) {
  std::vector<std::string_view> words;
  for (const auto word : std::views::split(normalized, ' '))
    words.emplace_back(word.begin(), word.end());
  std::ranges::sort(words);
  return words;
}

}  // namespace

std::string normalize_answer(std::string_view answer) {
  icu::UnicodeString kept;
  icu::UnicodeString word;
  const auto add_space = [&] {
    if (kept.length() > 0 && kept[kept.length() - 1] != u' ') kept.append(u' ');
  };
  const icu::UnicodeString lower =
      icu::UnicodeString::fromUTF8(answer).toLower(icu::Locale::getRoot()).append(u' ');
  for (std::int32_t i = 0; i < lower.length(); i = lower.moveIndex32(i, 1)) {
    const UChar32 c = lower.char32At(i);
    if (c < 0x80 && std::ispunct(c) != 0) continue;
    if (is_word_character(c)) {
      word.append(c);
      continue;
    }
    const bool article = word == u"a" || word == u"an" || word == u"the";
    if (!article) kept.append(word);
    if (article || is_space(c)) add_space();
    if (!is_space(c)) kept.append(c);
    word.remove();
  }
  std::string normalized;
  kept.toUTF8String(normalized);
  if (normalized.ends_with(' ')) normalized.pop_back();
  return normalized;
}

AnswerScore score_answer(std::string_view answer, std::span<const std::string> golds) {
  const std::string given = normalize_answer(answer);
  const auto given_words = sorted_words(given);
  AnswerScore best;
  for (const std::string& gold : golds) {
    const std::string wanted = normalize_answer(gold);
    const auto wanted_words = sorted_words(wanted);
    std::vector<std::string_view> shared;
    std::ranges::set_intersection(given_words, wanted_words, std::back_inserter(shared));
    if (given == wanted) best.exact_match = 1;
    if (shared.empty()) continue;
    best.f1 = std::max(best.f1, 2.0 * static_cast<double>(shared.size()) /
                                    static_cast<double>(given_words.size() + wanted_words.size()));
  }
  return best;
}

}  // namespace domsweep::stats
