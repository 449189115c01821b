#pragma once

#include "domsweep/config/study.hpp"

namespace domsweep::jobs {

inline constexpr const char* python_family = "Python";

/// Adds the config's [methods] to the table of methods, if they are not there yet. Throws
/// InputError.
void add_python_methods(const config::Document& source, std::span<const std::string> overrides);

}  // namespace domsweep::jobs
