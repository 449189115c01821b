// fastText: a text a line, after its labels, as in "__label__good It works".

#include <fmt/ranges.h>

#include <regex>

#include "domsweep/data/folding.hpp"
#include "formats.hpp"
#include "text_file.hpp"

namespace domsweep::data {

bool looks_like_fasttext(const fs::path& path, const config::Domain& domain) {
  // With a delimiter after the label, it is a table.
  static const std::regex start(R"(^__label__[^\s,;]+ +[^\s,;])");
  TextFile file(path, domain);
  const std::string_view opening = trim(file.peek()).substr(0, 200);
  return std::regex_search(opening.begin(), opening.end(), start);
}

Layout read_fasttext(const fs::path& path, const config::Domain& domain, const RowSink& sink,
                     OtherColumns /*others*/) {
  constexpr std::string_view prefix = "__label__";
  TextFile file(path, domain);
  while (const auto line = file.next_line()) {
    std::string_view text = trim(*line);
    if (text.empty()) continue;
    std::vector<std::string_view> labels;
    while (text.starts_with(prefix)) {
      const std::size_t end = std::min(text.find_first_of(" \t"), text.size());
      labels.push_back(text.substr(prefix.size(), end - prefix.size()));
      text = trim(text.substr(end));
    }
    sink({.text = text,
          .label = fmt::to_string(fmt::join(labels, domain.task.of_label_sets() ? "|" : " ")),
          .line = file.line_number(),
          .has_several_labels = labels.size() > 1});
  }
  return {.format = "fastText's labels and texts"};
}

}  // namespace domsweep::data
