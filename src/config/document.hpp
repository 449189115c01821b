#pragma once

#include <toml++/toml.h>

#include <span>
#include <string>

#include "domsweep/config/study.hpp"

namespace domsweep::config {

/// The TOML with each "section.key=VALUE" applied. A VALUE that is not TOML is text.
toml::table parse_document(const Document& source, std::span<const std::string> overrides);

}  // namespace domsweep::config
