// The options of `select` and `train` stand for keys of a config.

#include <set>

#include "commands.hpp"
#include "domsweep/core/json.hpp"
#include "jobs/load.hpp"
#include "jobs/small_models.hpp"

namespace domsweep::cli {
namespace {

/// A JSON string or list is valid TOML.
std::string as_toml(const Json& value) {
  return value.dump(-1, ' ', false, Json::error_handler_t::replace);
}

/// "books" for data/books.csv.gz, data/books/ and data/books/*.csv.
std::string domain_name(const fs::path& path) {
  std::string name = "data";
  for (const fs::path& part : fs::absolute(path).lexically_normal()) {
    const std::string stem = part.native().substr(0, part.native().find_first_of("./*?"));
    if (!stem.empty()) name = stem;
  }
  return name;
}

std::vector<std::string> as_overrides(const Options& options) {
  const Shorthand& given = options.shorthand;
  const auto from_config = [&](const fs::path& path) {
    return options.config.empty() ? path.string() : fs::absolute(path).string();
  };
  std::vector<std::string> overrides;
  std::set<std::string> names;
  const auto add_domain = [&](const fs::path& path) {
    std::string name = domain_name(path);
    for (int number = 2; !names.insert(name).second; ++number)
      name = fmt::format("{}-{}", domain_name(path), number);
    overrides.push_back(fmt::format("domains.{}={}", as_toml(name), as_toml(from_config(path))));
    return name;
  };
  if (!given.target.empty()) {
    const std::string name = add_domain(given.target);
    overrides.push_back("select.target=" + as_toml(name));
  }
  for (const fs::path& source : given.sources) add_domain(source);
  if (!given.labelled.empty()) {
    std::vector<std::string> paths(given.labelled.size());
    std::ranges::transform(given.labelled, paths.begin(), from_config);
    overrides.push_back("select.labelled=" + as_toml(paths));
  }
  for (const auto& [key, value] : given.values) {
    if (!value.empty()) overrides.push_back(fmt::format("{}={}", key, value));
  }
  overrides.insert(overrides.end(), options.overrides.begin(), options.overrides.end());
  return overrides;
}

}  // namespace

cluster::DeviceRequest Options::device_request(const config::Study& study) const {
  if (!jobs::uses_small_model(study)) return {device, study.train.allow_bf16, threads};
  if (device == "cuda")
    throw InputError("--device cuda: the small built-in models run on CPUs alone");
  return {"cpu", study.train.allow_bf16, threads};
}

fs::path Options::output_folder() const {
  if (!out.empty()) return out;
  return fs::path("out") /
         (config.empty() ? domain_name(shorthand.target) : config.stem().string());
}

config::Study Options::load(const jobs::Job& reader) const {
  if (config.empty() && shorthand.target.empty())
    throw InputError("give a config, or your labelled rows as --target FILE");
  return jobs::load_study(
      reader,
      config.empty() ? config::Document{.name = "the options"} : config::Document::read(config),
      as_overrides(*this), jobs::Output(output_folder()));
}

config::Study Options::load() const {
  return jobs::load_study(config::Document::read(config), overrides);
}

}  // namespace domsweep::cli
