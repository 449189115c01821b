#include "model_section.hpp"

#include "domsweep/core/files.hpp"

namespace domsweep::config {

std::string resolve_model(const Section& section, const std::string& key, const std::string& name,
                          const fs::path& folder, const std::vector<std::string>& builtins) {
  if (name.empty()) section.fail(key, "is empty; give a hub id, a folder or " + builtins.front());
  const bool takes_transformers =
      builtins.front() == builtin_tiny || builtins.front() == builtin_hashed;
  if (is_builtin(name) || !takes_transformers) {
    section.require_among(key, name, builtins);
    return name;
  }
  const bool is_folder = name.find_first_of("./") == 0 || fs::is_directory(folder / name);
  return is_folder ? fs::absolute(folder / name).lexically_normal().string() : name;
}

Model read_model(Section section, const fs::path& folder, const std::string& fallback,
                 const std::vector<std::string>& builtins) {
  Model model{
      .name = resolve_model(section, "name", section.value("name", fallback), folder, builtins),
      .max_length = section.optional<std::size_t>("max_length"),
      .dropout = section.optional<double>("dropout"),
      .prefix = section.optional<std::string>("prefix")};
  if (section.find("pooling") != nullptr)
    model.mean_pooling = section.choice("pooling", {"mean", "first"}) == "mean";
  model.threshold = section.optional<double>("threshold").value_or(model.threshold);
  if (model.threshold <= 0 || model.threshold >= 1)
    section.fail("threshold",
                 fmt::format("found {}, expected a probability between 0 and 1", model.threshold));
  if (const auto file = section.optional<std::string>("word_vectors"))
    model.word_vectors = folder / *file;

  if (model.prefix && is_builtin(model.name))
    section.fail("prefix", fmt::format("{} takes no prefix; leave it out", model.name));
  if (model.max_length.value_or(3) < 3)
    section.fail("max_length", "must be 3 or more, since it includes two special tokens");
  if (model.dropout && (*model.dropout < 0 || *model.dropout >= 1))
    section.fail("dropout", fmt::format("found {}, expected 0 to below 1", *model.dropout));
  return model;
}

Model read_embedding(Section section, const fs::path& folder, const std::string& fallback,
                     Use use) {
  const fs::path file = folder / section.value("name", fallback);
  const std::vector<fs::path> table_endings{".parquet", ".jsonl", ".json", ".csv", ".tsv", ".gz"};
  if (std::ranges::count(table_endings, file.extension()) == 0)
    return read_model(section, folder, fallback, {builtin_hashed});
  if (use != Use::study) section.fail("name", "only grid takes a file of embeddings; name a model");
  return {.name = fs::absolute(file).lexically_normal(), .is_file = true};
}

}  // namespace domsweep::config
