#pragma once

#include "domsweep/core/json.hpp"
#include "table.hpp"

/// Lists and objects in cells, whether a format has them as such or they were printed as text.
namespace domsweep::data {

/// The label of a text that was annotated and has no entity.
inline constexpr std::string_view no_spans = "[]";

/// Empty if the text is not a list or object, in JSON or as Python prints it.
std::optional<Json> structure_in(std::string_view text);

/// A list's words, with spaces between. Empty if the cell holds no such list.
std::optional<std::string> words_of(const Cell& cell);

/// Tags with spaces between, or any tool's spans as Label Studio lists them. Empty if it is
/// neither.
std::optional<std::string> tags_of(const Cell& cell);

/// A plain cell is one label. Empty if it holds something other than labels.
std::optional<std::vector<std::string>> labels_in(const Cell& cell);

}  // namespace domsweep::data
