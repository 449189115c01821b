// A folder for each class, and a .txt file for each text.

#include <algorithm>

#include "domsweep/data/folding.hpp"
#include "formats.hpp"
#include "paths.hpp"
#include "text_file.hpp"

namespace domsweep::data {

std::vector<fs::path> texts_in_class_folders(const fs::path& folder) {
  std::vector<fs::path> texts;
  for (const fs::path& file : files_in(folder)) {
    if (fold(file.extension().string()) == ".txt") texts.push_back(file.lexically_relative(folder));
  }
  // A .txt file at the top level is a README or the like, not a row.
  if (std::ranges::any_of(texts, &fs::path::has_parent_path))
    std::erase_if(texts, std::not_fn(&fs::path::has_parent_path));
  return texts;
}

bool looks_like_class_folders(const fs::path& folder, const config::Domain& domain) {
  const std::vector<fs::path> texts = texts_in_class_folders(folder);
  if (texts.empty() || domain.of_tags() || domain.of_questions()) return false;
  if (texts.front().parent_path() == texts.back().parent_path()) return false;
  // A file of many lines, or with tabs, may as well hold a row a line.
  constexpr std::ptrdiff_t most_lines = 50;
  const fs::path first = folder / texts.front();
  TextFile file(first, domain);
  const std::string_view opening = trim(file.peek());
  return std::ranges::count(opening, '\n') < most_lines && std::ranges::count(opening, '\t') == 0 &&
         !looks_like_fasttext(first, domain);
}

Layout read_class_folders(const fs::path& path, const config::Domain& domain, const RowSink& sink,
                          OtherColumns /*others*/) {
  for (const fs::path& member : texts_in_class_folders(path)) {
    TextFile file(path / member, domain);
    std::string text;
    while (const auto line = file.next_line()) {
      text.append(*line).push_back('\n');
      if (text.size() > max_record_bytes) refuse_long_record(file.name(), 1, "the text");
    }
    sink({.text = text,
          .label = member.parent_path().filename().native(),
          .line = 1,
          .member = member.native()});
  }
  Layout layout{.format = "a text a file"};
  if (domain.labels != config::Labels::ignored) layout.read = {{"label", "the name of its folder"}};
  return layout;
}

}  // namespace domsweep::data
