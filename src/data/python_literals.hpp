#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace domsweep::data {

/// A list or dict as Python or NumPy prints it, such as ['a' 'b'] or {'n': array([2]), 'x': NaN},
/// rewritten as JSON for a parser to judge. JSON itself keeps its meaning. Empty if it is neither.
std::optional<std::string> python_to_json(std::string_view literal);

}  // namespace domsweep::data
