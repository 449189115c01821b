#include "document.hpp"

#include <utility>

#include "domsweep/core/error.hpp"
#include "domsweep/core/files.hpp"
#include "domsweep/text/decoder.hpp"

namespace domsweep::config {
namespace {

toml::table parse_override(const std::string& assignment) {
  const std::string source = "--set " + assignment;
  try {
    return toml::parse(assignment, source);
  } catch (const toml::parse_error& error) {
    const std::size_t equals = assignment.find('=');
    if (equals == std::string::npos) throw InputError("{}: expected section.key=VALUE", source);
    const std::string value = assignment.substr(equals + 1);
    if (value.find_first_of("[{'\"") == 0) throw InputError("{}: {}", source, error.description());
    try {
      return toml::parse(fmt::format("{}='''{}'''", assignment.substr(0, equals), value), source);
    } catch (const toml::parse_error& again) {
      throw InputError("{}: {}", source, again.description());
    }
  }
}

void merge(toml::table& document, toml::table& changes) {
  for (auto&& [key, change] : changes) {
    toml::table* existing = document[key].as_table();
    if (existing != nullptr && change.is_table() && !change.as_table()->is_inline()) {
      merge(*existing, *change.as_table());
    } else {
      document.insert_or_assign(key, std::move(change));
    }
  }
}

/// `name = "file"` is short for `name = { path = "file" }`.
void expand_domain(toml::table& parent, std::string_view name) {
  toml::node* domain = parent.get(name);
  if (domain == nullptr || domain->is_table()) return;
  toml::table expanded;
  expanded.insert("path", std::move(*domain));
  parent.insert_or_assign(name, std::move(expanded));
}

void expand_domains(toml::table& document) {
  if (toml::table* select = document["select"].as_table()) {
    for (const char* name : {"labelled", "test"}) expand_domain(*select, name);
  }
  if (toml::table* domains = document["domains"].as_table()) {
    for (auto&& [name, domain] : toml::table(*domains)) expand_domain(*domains, name);
  }
}

}  // namespace

Document Document::read(const fs::path& file) {
  Document document{.name = file, .folder = file.parent_path()};
  text::Decoder().decode(read_file(file), true, document.name, document.text);
  return document;
}

toml::table parse_document(const Document& source, std::span<const std::string> overrides) {
  toml::table document;
  try {
    document = toml::parse(source.text, source.name);
  } catch (const toml::parse_error& error) {
    throw InputError("{}:{}: {}", source.name, error.source().begin.line, error.description());
  }
  expand_domains(document);
  for (const std::string& assignment : overrides) {
    toml::table changes = parse_override(assignment);
    expand_domains(changes);
    merge(document, changes);
  }
  return document;
}

}  // namespace domsweep::config
