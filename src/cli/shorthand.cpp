#include "shorthand.hpp"

#include <algorithm>
#include <set>

#include "domsweep/core/json.hpp"

namespace domsweep::cli {
namespace {

/// A JSON string or list is valid TOML.
std::string as_toml(const Json& value) { return dump_json(value); }

}  // namespace

std::string domain_name(const fs::path& path) {
  std::string name = "data";
  for (const fs::path& part : fs::absolute(path).lexically_normal()) {
    const std::string stem = part.native().substr(0, part.native().find_first_of("./*?"));
    if (!stem.empty()) name = stem;
  }
  return name;
}

std::vector<std::string> Shorthand::as_overrides(bool beside_config) const {
  const auto spelled = [&](const fs::path& path) {
    return beside_config ? fs::absolute(path).string() : path.string();
  };
  std::vector<std::string> overrides;
  std::set<std::string> names;
  const auto add_domain = [&](const fs::path& path) {
    std::string name = domain_name(path);
    for (int number = 2; !names.insert(name).second; ++number)
      name = fmt::format("{}-{}", domain_name(path), number);
    overrides.push_back(fmt::format("domains.{}={}", as_toml(name), as_toml(spelled(path))));
    return name;
  };
  if (!target.empty()) {
    const std::string name = add_domain(target);
    overrides.push_back("select.target=" + as_toml(name));
  } else if (!beside_config && !sources.empty()) {
    overrides.emplace_back("select.target=\"\"");
  }
  for (const fs::path& source : sources) add_domain(source);
  if (!labelled.empty()) {
    std::vector<std::string> paths(labelled.size());
    std::ranges::transform(labelled, paths.begin(), spelled);
    overrides.push_back("select.labelled=" + as_toml(paths));
  }
  if (!test.empty()) overrides.push_back("select.test=" + as_toml(spelled(test)));
  for (const auto& [key, value] : values) {
    if (!value.empty()) overrides.push_back(fmt::format("{}={}", key, value));
  }
  return overrides;
}

}  // namespace domsweep::cli
