#include <algorithm>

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

std::optional<PlacedAnswer> nearest(std::string_view passage, std::string_view answer,
                                    std::size_t byte) {
  constexpr std::size_t none = std::string_view::npos;
  const std::size_t before = passage.rfind(answer, byte);
  const std::size_t after = passage.find(answer, byte);
  if (before == none && after == none) return std::nullopt;
  const auto begin =
      static_cast<std::uint32_t>(before != none && byte - before <= after - byte ? before : after);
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
