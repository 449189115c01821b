#pragma once

#include <toml++/toml.h>

#include <filesystem>
#include <span>
#include <string>

namespace domsweep::config {

/// The file's TOML with each "section.key=VALUE" applied. A VALUE that is not TOML is text.
toml::table read_document(const std::filesystem::path& file,
                          std::span<const std::string> overrides);

}  // namespace domsweep::config
