#pragma once

#include "domsweep/config/study.hpp"
#include "section.hpp"

namespace domsweep::config {

/// Throws InputError if an axis is a list that this use cannot take.
std::size_t count_variants(toml::table& document, Use use);

/// Replaces each axis's list by one of its values, and has `read` make a study of the result.
Study read_variant(toml::table document, std::size_t number,
                   const std::function<Study(toml::table&)>& read);

}  // namespace domsweep::config
