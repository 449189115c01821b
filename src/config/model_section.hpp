#pragma once

#include "domsweep/config/study.hpp"
#include "section.hpp"

namespace domsweep::config {

/// A folder becomes absolute. Refuses a name like "builtin:..." that is not among the `builtins`.
std::string resolve_model(const Section& section, const std::string& key, const std::string& name,
                          const std::filesystem::path& folder,
                          const std::vector<std::string>& builtins);

Model read_model(Section section, const std::filesystem::path& folder, const std::string& fallback,
                 const std::vector<std::string>& builtins);

/// A sentence encoder, or a file of embeddings.
Model read_embedding(Section section, const std::filesystem::path& folder,
                     const std::string& fallback, Use use);

}  // namespace domsweep::config
