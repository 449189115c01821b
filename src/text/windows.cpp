#include "domsweep/text/windows.hpp"

#include <algorithm>

namespace domsweep::text {

std::vector<Window> make_windows(std::span<const TokenId> question,
                                 std::span<const TokenId> passage, const Marks& marks,
                                 const WindowSizes& sizes) {
  std::vector<TokenId> opening{marks.first};
  std::ranges::copy(question.first(std::min(question.size(), sizes.question)),
                    std::back_inserter(opening));
  std::ranges::copy(marks.between, std::back_inserter(opening));
  const std::size_t room = sizes.length - opening.size() - 1;

  std::vector<Window> windows;
  for (std::size_t first = 0;; first += room - sizes.overlap) {
    Window& window = windows.emplace_back(opening, opening.size(), first);
    const auto stretch = passage.subspan(first, std::min(room, passage.size() - first));
    window.tokens.insert(window.tokens.end(), stretch.begin(), stretch.end());
    window.tokens.push_back(marks.last);
    if (first + room >= passage.size()) return windows;
  }
}

}  // namespace domsweep::text
