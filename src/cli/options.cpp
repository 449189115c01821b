#include "options.hpp"

#include "domsweep/core/json.hpp"
#include "jobs/inputs/small_models.hpp"
#include "jobs/load.hpp"

namespace domsweep::cli {

cluster::DeviceRequest Options::device_request(std::span<const config::Study> variants) const {
  const config::Study& study = variants.front();
  cluster::DeviceRequest request{
      .kind = device, .cuda_graphs = study.train.cuda_graphs, .threads = threads};
  request.fp32_on_cpu = study.train.precision == config::Precision::fp32_on_cpu;
  if (study.train.precision == config::Precision::fp32) request.precision = at::kFloat;
  if (study.train.precision == config::Precision::fp16) request.precision = at::kHalf;
  if (std::ranges::none_of(variants, jobs::uses_small_model)) return request;
  if (device == "cuda")
    throw InputError("--device cuda: the small built-in models run on CPUs alone");
  request.kind = "cpu";
  return request;
}

fs::path Options::output_folder() const {
  if (!out.empty()) return out;
  if (!config.empty()) return "out" / config.stem();
  const bool has_target = !shorthand.target.empty() || shorthand.sources.empty();
  return fs::path("out") / domain_name(has_target ? shorthand.target : shorthand.sources.front());
}

std::vector<std::string> Options::all_overrides() const {
  std::vector<std::string> all = shorthand.as_overrides(!config.empty());
  all.insert(all.end(), overrides.begin(), overrides.end());
  return all;
}

void Options::set_column(std::string_view role, const std::string& column) {
  const bool is_number = !column.empty() && !column.starts_with('0') &&
                         column.find_first_not_of("0123456789") == std::string::npos;
  // A JSON string is valid TOML.
  overrides.push_back(
      fmt::format("columns.{}={}", role, is_number ? column : dump_json(Json(column))));
}

jobs::Variants Options::load(const jobs::Job& reader) const {
  const auto names_a_domain = [](const std::string& each) { return each.starts_with("domains."); };
  if (config.empty() && std::ranges::none_of(all_overrides(), names_a_domain)) {
    throw InputError(
        "give a config{}",
        reader.use == config::Use::selection
            ? ", or your labelled rows as --target FILE, or rows to label as --source FILE"
            : ", such as those in configs/");
  }
  return jobs::load_variants(
      reader,
      config.empty() ? config::Document{.name = "the options"} : config::Document::read(config),
      all_overrides(), jobs::Output(output_folder()));
}

config::Study Options::load() const {
  return jobs::load_study(config::Document::read(config), all_overrides());
}

}  // namespace domsweep::cli
