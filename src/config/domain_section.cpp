#include "domain_section.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "domsweep/core/ascii.hpp"
#include "domsweep/core/files.hpp"
#include "domsweep/core/wording.hpp"

namespace domsweep::config {
namespace {

Column read_column(Section& domain, const std::string& key) {
  const toml::node* node = domain.find(key);
  if (node == nullptr) return {};
  if (node->is_number()) return domain.positive(key, 1);
  return domain.value<std::string>(key, "");
}

Origin read_origin(Section& section, std::span<const fs::path> paths) {
  Origin origin{.urls = section.scalars("url"),
                .sha256 = section.scalars("sha256"),
                .terms = section.optional<std::string>("terms").value_or("")};
  for (const char* key : {"url", "sha256"}) {
    const std::size_t count = section.scalars(key).size();
    if (count != 0 && count != paths.size())
      section.fail(key, fmt::format("found {}, expected one for each of {}", count,
                                    count_of(paths.size(), "path")));
  }
  for (std::string& digits : origin.sha256) {
    digits = ascii_lower(digits);
    if (digits.size() != 64 || digits.find_first_not_of("0123456789abcdef") != std::string::npos)
      section.fail("sha256", fmt::format("found {}, expected 64 hex digits", quote(digits)));
  }
  if (section.find("sample") == nullptr) return origin;
  origin.sample = section.positive("sample", 1);
  if (origin.urls.size() != 1 || paths.front().extension() != ".jsonl") {
    section.fail("sample",
                 "needs one url, and a path ending in .jsonl for fetch to write the sample to");
  }
  return origin;
}

}  // namespace

Domain read_domain(Section& domains, const std::string& name, const fs::path& folder,
                   const TaskKind& task, const Catalog& catalog, Labels labels) {
  if (name.empty() || std::ranges::any_of(name, [](unsigned char c) { return c < ' '; })) {
    domains.fail(quote(name), "a domain's name cannot be empty or hold control characters");
  }
  std::vector<std::string> keys{"path", "url", "sha256", "terms"};
  if (!task.of_images()) keys.insert(keys.end(), {"format", "encoding", "text", "label", "sheet"});
  if (task.of_questions()) keys.insert(keys.end(), {"context", "no_answer"});
  if (task.takes_pairs()) keys.emplace_back("text_pair");
  if (task.of_tags()) keys.emplace_back("sentence");
  keys.emplace_back(task.of_questions() ? "subset" : "label_map");
  if (!task.of_images() && !task.of_questions()) keys.emplace_back("sample");
  Section section = domains.section(name, keys);
  Domain domain{.name = name,
                .text = read_column(section, "text"),
                .label = read_column(section, "label"),
                .subset = section.optional<std::string>("subset").value_or(""),
                .task = task,
                .context = read_column(section, "context"),
                .sentence = read_column(section, "sentence"),
                .no_answer = section.optional<std::string>("no_answer").value_or(""),
                .sheet = section.optional<std::string>("sheet").value_or(""),
                .text_pair = read_column(section, "text_pair")};
  // The other keys of select.labelled also serve the labels in the output folder.
  if (labels != Labels::returned || section.find("path") != nullptr) {
    for (const std::string& path : section.list<std::string>("path", {}))
      domain.paths.push_back(folder / path);
  }
  if (section.find("format") != nullptr) domain.format = section.choice("format", catalog.formats);
  if (!task.of_images()) domain.encoding = section.value("encoding", domain.encoding);
  if (section.find("label_map") != nullptr) {
    const Section map = section.section("label_map", {});
    for (const std::string& from : map.keys()) {
      if (map.find(from)->is_array()) map.fail(from, "found a list, expected one label");
      domain.label_map[from] = map.scalars(from).front();
    }
  }
  domain.origin = read_origin(section, domain.paths);
  return domain;
}

void read_common_columns(Section& root, Study& study) {
  if (root.find("columns") == nullptr) return;
  std::vector<std::string> keys{"text", "label"};
  if (study.task.takes_pairs()) keys.emplace_back("text_pair");
  Section section = root.section("columns", keys);
  const CommonColumns common{read_column(section, "text"), read_column(section, "label"),
                             read_column(section, "text_pair")};
  for (Domain& domain : study.domains) domain.common = common;
  study.select.labelled.common = common;
  if (study.select.test) study.select.test->common = common;
}

}  // namespace domsweep::config
