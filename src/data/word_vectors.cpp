#include "domsweep/data/word_vectors.hpp"

#include <cmath>
#include <limits>
#include <set>

#include "domsweep/core/error.hpp"
#include "domsweep/core/stop.hpp"
#include "domsweep/core/wording.hpp"
#include "domsweep/data/folding.hpp"
#include "domsweep/data/labels.hpp"
#include "text_file.hpp"

namespace domsweep::data {

WordVectors read_word_vectors(const fs::path& path,
                              const std::map<std::string, TokenId, std::less<>>& wanted) {
  constexpr std::size_t widest = 4096;
  WordVectors found;
  std::size_t& width = found.values.columns;
  std::set<TokenId> seen;

  TextFile file(path, text::Decoder());
  while (const auto line = file.next_line()) {
    throw_if_stop_requested();
    const auto word = wanted.find(line->substr(0, line->find_first_of(" \t")));
    if (width > 0 && word == wanted.end()) continue;

    const std::vector<std::string_view> cells = words_in(*line);
    const bool is_header = file.line_number() == 1 && cells.size() == 2;
    if (cells.empty() || is_header) continue;
    if (width == 0) width = cells.size() - 1;
    // Some files have entries of several words.
    if (cells.size() > width + 1 && !label_number(cells[1])) continue;

    std::vector<float> vector;
    for (const std::string_view cell : std::span(cells).subspan(1)) {
      const double number = label_number(cell).value_or(NAN);
      if (std::abs(number) <= std::numeric_limits<float>::max())
        vector.push_back(static_cast<float>(number));
    }
    if (vector.size() != width || cells.size() != width + 1 || width < 2 || width > widest) {
      throw InputError(
          "{}:{}: found {}, expected a word and its vector, of one size on every line (2 to {})",
          path.string(), file.line_number(), quote(*line), with_commas(widest));
    }
    if (word == wanted.end() || !seen.insert(word->second).second) continue;
    found.ids.push_back(word->second);
    found.values.append(vector);
  }
  if (found.ids.empty())
    throw InputError("{}: none of the data's words has a vector in this file", path.string());
  return found;
}

}  // namespace domsweep::data
