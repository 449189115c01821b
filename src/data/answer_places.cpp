#include <algorithm>
#include <locale>
#include <tuple>

#include "domsweep/core/ascii.hpp"
#include "domsweep/data/folding.hpp"
#include "domsweep/data/questions.hpp"
#include "domsweep/stats/answers.hpp"

namespace domsweep::data {
namespace {

/// The byte that lies `code_points` after `byte`, or the end.
std::uint32_t advance(std::string_view text, std::uint32_t byte, std::int64_t code_points) {
  for (; code_points > 0 && byte < text.size(); --code_points) {
    ++byte;
    while (byte < text.size() && (text[byte] & 0xC0) == 0x80) ++byte;
  }
  return byte;
}

bool cuts_a_word(std::string_view passage, std::size_t byte) {
  const auto is_in_word = [&](std::size_t at) {
    return std::isalnum(passage[at], std::locale::classic());
  };
  return byte > 0 && byte < passage.size() && is_in_word(byte - 1) && is_in_word(byte);
}

/// Whole words come first, so that "19" is not found in "1990".
std::optional<PlacedAnswer> nearest(std::string_view passage, std::string_view answer,
                                    std::size_t byte) {
  std::optional<std::tuple<bool, std::size_t, std::size_t>> best;
  for (std::size_t at = passage.find(answer); at != std::string_view::npos;
       at = passage.find(answer, at + 1)) {
    const std::tuple own(cuts_a_word(passage, at) || cuts_a_word(passage, at + answer.size()),
                         std::max(at, byte) - std::min(at, byte), at);
    best = std::min(own, best.value_or(own));
  }
  if (!best) return std::nullopt;
  const auto begin = static_cast<std::uint32_t>(std::get<2>(*best));
  return PlacedAnswer{{begin, begin + static_cast<std::uint32_t>(answer.size())}, true};
}

}  // namespace

std::optional<PlacedAnswer> place_answer(std::string_view passage, const ClaimedAnswer& claimed) {
  const std::string_view answer = trim(claimed.text);
  if (answer.empty()) return std::nullopt;
  const std::uint32_t begin = advance(passage, 0, claimed.first);
  const ByteRange range{begin, advance(passage, begin, claimed.length)};
  if (trim(range.of(passage)) == answer) return PlacedAnswer{range};
  const std::string normalized = stats::normalize_answer(answer);
  if (!normalized.empty() && stats::normalize_answer(range.of(passage)) == normalized)
    return PlacedAnswer{range};

  if (const auto exact = nearest(passage, answer, begin)) return exact;
  return nearest(ascii_lower(passage), ascii_lower(answer), begin);
}

}  // namespace domsweep::data
