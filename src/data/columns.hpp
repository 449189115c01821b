#pragma once

#include <span>
#include <string>
#include <string_view>

#include "domsweep/config/study.hpp"

namespace domsweep::data {

struct Columns {
  std::size_t text = 0;
  std::size_t label = 0;
};

/// Whether these cells name both a text and a label column.
bool is_header(std::span<const std::string> cells, const config::Domain& domain);

/// Names match whatever their case and outer spaces. Throws InputError, naming `source`, when a
/// column is missing or several would do.
Columns find_columns(std::span<const std::string> names, const config::Domain& domain,
                     std::string_view source);

}  // namespace domsweep::data
